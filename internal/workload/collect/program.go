package collect

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// recorder adds to a workload's program the places at which it is seen.
type recorder struct {
	*evidence.Workload
	table   *symbols.Table
	find    owner
	sources sourceFiles

	objects map[string]evidence.ObjectID
	frames  map[evidence.Frame]evidence.FrameID
	places  map[placeKey]evidence.PlaceID
}

// placeKey has the lines where the program itself has told them, since a dump of goroutines gives no addresses.
type placeKey struct {
	symbols.Site
	lines string
}

func newRecorder(w *evidence.Workload, table *symbols.Table, find owner, sources sourceFiles) *recorder {
	return &recorder{
		Workload: w, table: table, find: find, sources: sources, objects: map[string]evidence.ObjectID{},
		frames: map[evidence.Frame]evidence.FrameID{}, places: map[placeKey]evidence.PlaceID{},
	}
}

// place finds a site's lines in its file.
func (r *recorder) place(at symbols.Site) evidence.PlaceID {
	if id, known := r.places[placeKey{Site: at}]; known {
		return id
	}
	return r.add(placeKey{Site: at}, r.table.Frames(at))
}

// placeOnLines is for a site whose lines the program itself has told.
func (r *recorder) placeOnLines(at symbols.Site, frames []evidence.Frame) evidence.PlaceID {
	key := placeKey{at, fmt.Sprint(frames)}
	if id, known := r.places[key]; known {
		return id
	}
	return r.add(key, frames)
}

func (r *recorder) add(key placeKey, frames []evidence.Frame) evidence.PlaceID {
	place := evidence.Place{Object: r.object(key.Object), Address: key.Address}
	for _, frame := range frames {
		place.Frames = append(place.Frames, r.frame(key.Object, frame))
	}
	r.places[key] = evidence.PlaceID(len(r.Program.Places))
	r.Program.Places = append(r.Program.Places, place)
	return r.places[key]
}

func (r *recorder) object(file string) evidence.ObjectID {
	if _, known := r.objects[file]; !known {
		object := evidence.Object{IsGo: r.table.IsGo(file)}
		if file != madeAtRunTime {
			object.Name = filepath.Base(file)
		}
		r.objects[file] = evidence.ObjectID(len(r.Program.Objects))
		r.Program.Objects = append(r.Program.Objects, object)
	}
	return r.objects[file]
}

func (r *recorder) frame(object string, frame evidence.Frame) evidence.FrameID {
	var file string
	file, frame.Own = r.find(object, frame)
	return r.addFrame(frame, file)
}

// addFrame takes a frame's name and text from its file on this machine.
func (r *recorder) addFrame(frame evidence.Frame, file string) evidence.FrameID {
	if frame.Own && r.sources(file) != nil {
		frame.Text = r.sources(file).Text(frame.Line)
	}
	if file != "" {
		frame.File = filepath.Base(file)
	}
	id, known := r.frames[frame]
	if !known {
		id = evidence.FrameID(len(r.Program.Frames))
		r.frames[frame], frame.Path = id, file
		r.Program.Frames = append(r.Program.Frames, frame)
	}
	return id
}

// addCode gives a place its instruction, and its function.
func (r *recorder) addCode(id evidence.PlaceID, at symbols.Site) {
	if r.Program.Places[id].Code != nil {
		return
	}
	const undecoded = 6 // bytes, which are enough to look it up
	code := r.table.Code(at)
	class, _ := instr.Decode(r.Arch, code)
	place := &r.Program.Places[id]
	place.Code = slices.Clone(code[:min(len(code), cmp.Or(class.Length, undecoded))])
	_, place.Entry = r.table.Function(at)
}
