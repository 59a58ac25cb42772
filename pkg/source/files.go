package source

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
)

// folder reads a tree of files. Unlike fs.WalkDir it follows links to folders, which is how a
// mounted ConfigMap holds them.
type folder struct {
	fsys   fs.FS
	budget *budget
	skip   func(name string, info fs.FileInfo) bool
}

func (f folder) read(dir string) ([]*archive.BufferedFile, error) {
	entries, err := fs.ReadDir(f.fsys, dir)
	if err != nil {
		return nil, err
	}
	var files []*archive.BufferedFile
	for _, entry := range entries {
		// The kubelet keeps the real files of a mounted ConfigMap in ..data and ..TIMESTAMP.
		if strings.HasPrefix(entry.Name(), "..") {
			continue
		}
		found, err := f.readEntry(path.Join(dir, entry.Name()), entry)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func (f folder) readEntry(name string, entry fs.DirEntry) ([]*archive.BufferedFile, error) {
	info, err := fs.Stat(f.fsys, name)
	if err != nil {
		if link, infoErr := entry.Info(); infoErr == nil && f.skip(name, link) {
			return nil, nil
		}
		return nil, fmt.Errorf("%w; a link must be relative and lead to something inside the folder", err)
	}
	if f.skip(name, info) {
		return nil, nil
	}
	if err := f.budget.spend(name, info.Size()); err != nil {
		return nil, err
	}
	if info.IsDir() {
		return f.read(name)
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; remove it", name)
	}
	data, err := fs.ReadFile(f.fsys, name)
	return []*archive.BufferedFile{{Name: name, Data: data}}, err
}

// inFolder calls load with a view of dir that no link can lead out of.
func inFolder[T any](dir string, load func(fs.FS) (T, error)) (T, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		var none T
		return none, err
	}
	defer func() { _ = root.Close() }()
	return load(root.FS())
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > maxBytes {
		return nil, errTooLarge
	}
	return readAll(file)
}

func readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	return data, err
}
