package cgroup

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// mount shows a part of one hierarchy.
type mount struct {
	point  string // in the tree
	fsType string
	// root is the group at the mount point, named as in /proc/self/cgroup. It is empty where that is not known.
	root    string
	options []string // in version 1, these name the controllers
}

// folders returns the process's group for a controller and then its parents, through each mount that shows them.
func (t tree) folders(controller string) []string {
	group, isVersion2 := t.group(controller)
	mounts := slices.DeleteFunc(t.mounts(), func(m mount) bool {
		if isVersion2 {
			return m.fsType != "cgroup2"
		}
		return m.fsType != controller && (m.fsType != "cgroup" || !slices.Contains(m.options, controller))
	})
	var folders []string
	for _, m := range mounts {
		if below, isShown := t.locate(m, group); isShown {
			folders = append(folders, m.withParents(below)...)
		}
	}
	if folders == nil && len(mounts) > 0 {
		folders = mounts[0].withParents(t.longestEnding(mounts[0], group))
	}
	return folders
}

// group prefers version 1: where both are in use, that owns the controller.
func (t tree) group(controller string) (group string, isVersion2 bool) {
	for line := range strings.Lines(t.text("proc/self", "cgroup")) {
		switch fields := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case len(fields) < 3:
		case slices.Contains(strings.Split(fields[1], ","), controller):
			return fields[2], false
		case fields[1] == "":
			group, isVersion2 = fields[2], true
		}
	}
	if group == "" {
		// A copy of a machine may lack that file, and have the one that only the cpuset has.
		isVersion2 = !slices.ContainsFunc(t.mounts(), func(m mount) bool { return slices.Contains(m.options, controller) })
		group = t.text("proc/self", controller)
	}
	return group, isVersion2
}

// mounts returns those that no later one covers.
func (t tree) mounts() (mounts []mount) {
	add := func(point, fsType, root, options string) {
		m := mount{strings.TrimPrefix(unescape(point), "/"), fsType, unescape(root), strings.Split(options, ",")}
		mounts = append(slices.DeleteFunc(mounts, func(earlier mount) bool { return earlier.point == m.point }), m)
	}
	// proc_pid_mountinfo(5): ID, parent, device, root, point, options and any tags; a dash; type, source and options.
	for line := range strings.Lines(t.text("proc/self", "mountinfo")) {
		ofMount, ofSystem, _ := strings.Cut(strings.TrimSpace(line), " - ")
		if where, what := strings.Split(ofMount, " "), strings.Split(ofSystem, " "); len(where) >= 5 && len(what) >= 3 {
			add(where[4], what[0], where[3], what[2])
		}
	}
	if mounts != nil {
		return mounts
	}
	// hwloc's copies of machines have only this file.
	for line := range strings.Lines(t.text("proc", "mounts")) {
		if fields := strings.Fields(line); len(fields) >= 4 {
			add(fields[1], fields[2], "", fields[3])
		}
	}
	return mounts
}

var octalEscape = regexp.MustCompile(`\\[0-7]{3}`)

func unescape(field string) string {
	return octalEscape.ReplaceAllStringFunc(field, func(escape string) string {
		code, _ := strconv.ParseUint(escape[1:], 8, 8)
		return string([]byte{byte(code)})
	})
}

func names(group string) []string {
	return strings.FieldsFunc(group, func(r rune) bool { return r == '/' })
}

// locate returns the way from the mount point down to the group.
func (t tree) locate(m mount, group string) (below []string, isShown bool) {
	if m.root == "" {
		return nil, false
	}
	root, below := names(m.root), names(group)
	for len(root) > 0 && len(below) > 0 && root[0] == below[0] {
		root, below = root[1:], below[1:]
	}
	switch isUp := func(name string) bool { return name == ".." }; {
	case slices.ContainsFunc(below, isUp), len(slices.DeleteFunc(slices.Clone(root), isUp)) > 0:
		return nil, false
	case len(root) == 0:
		return below, true
	}
	// The mount starts above the cgroup namespace, which hides the names in between. Our group is the one that lists us.
	candidates := [][]string{nil}
	for range root {
		candidates = t.children(m, candidates)
	}
	pid, _, _ := strings.Cut(t.text("proc/self", "stat"), " ")
	for _, between := range candidates {
		way := slices.Concat(between, below)
		if slices.Contains(strings.Fields(t.text(m.folder(way), "cgroup.procs")), pid) {
			return way, true
		}
	}
	return nil, false
}

func (t tree) children(m mount, parents [][]string) (children [][]string) {
	for _, parent := range parents {
		entries, _ := fs.ReadDir(t, m.folder(parent))
		for _, entry := range entries {
			if entry.IsDir() {
				children = append(children, append(slices.Clone(parent), entry.Name()))
			}
		}
	}
	return children
}

// longestEnding serves where no mount's root leads to the group, as after a container's process was moved.
// It returns as much of the end of the group's name as exists under the mount point.
func (t tree) longestEnding(m mount, group string) []string {
	below := slices.DeleteFunc(names(group), func(name string) bool { return name == ".." })
	for ; len(below) > 0; below = below[1:] {
		if _, err := fs.Stat(t, m.folder(below)); err == nil {
			break
		}
	}
	return below
}

func (m mount) folder(below []string) string { return path.Join(m.point, path.Join(below...)) }

func (m mount) withParents(below []string) (folders []string) {
	for depth := len(below); depth >= 0; depth-- {
		folders = append(folders, m.folder(below[:depth]))
	}
	return folders
}
