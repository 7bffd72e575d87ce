package gitbench

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"regexp"
)

var lfsPointer = regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/v1\r?\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\r?\n`)

// pointerIn returns the hash that a file of git-lfs stands for, or "" for any other file.
func pointerIn(path string) string {
	const longestPointer = 1024
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > longestPointer {
		return ""
	}
	text, _ := os.ReadFile(path) // one that cannot be read will fail where it is needed
	if found := lfsPointer.FindSubmatch(text); found != nil {
		return string(found[1])
	}
	return ""
}

// fillFromLFS puts a pointer's contents in its place if they are at hand, unless the working tree has the same pointer.
func (r repository) fillFromLFS(path, tree string) error {
	own, users := filepath.Join(tree, path), filepath.Join(r.top, path)
	hash := pointerIn(own)
	if hash == "" || hash == pointerIn(users) {
		return nil
	}
	info, err := os.Stat(own)
	if err != nil {
		return err
	}
	for _, source := range []string{filepath.Join(r.common, "lfs", "objects", hash[:2], hash[2:4], hash), users} {
		if hashOf(source) == hash {
			return copyFile(source, own, info)
		}
	}
	return nil
}

// hashOf returns "" for a file that cannot be read.
func hashOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
