package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/pkg/manifest"
)

const stdinPath = "-"

var errNoObjects = errors.New("the input holds no object; check the file, or the command that made it")

var manifestExtensions = []string{"yaml", "yml", "json"}

// fileFlag is -f.
type fileFlag struct {
	paths []string
}

func (f *fileFlag) bind(cmd *cobra.Command, holds string) {
	cmd.Flags().StringArrayVarP(&f.paths, "filename", "f", nil, "a file or folder of "+holds+", or - for standard input; may be repeated")
	cobra.CheckErr(cmd.MarkFlagFilename("filename", manifestExtensions...))
}

// each visits every file. As with kubectl, a folder stands for the manifests directly in it.
func (f *fileFlag) each(cmd *cobra.Command, visit func(name string, data []byte) error) error {
	if first := slices.Index(f.paths, stdinPath); first >= 0 && slices.Contains(f.paths[first+1:], stdinPath) {
		return usagef("standard input can be read only once; give -f - once")
	}
	for _, path := range f.paths {
		files, err := expand(path)
		if err != nil {
			return err
		}
		for _, file := range files {
			name, data, err := read(cmd, file)
			if err == nil {
				err = visit(name, data)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func expand(path string) ([]string, error) {
	if info, err := os.Stat(path); path == stdinPath || err != nil || !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(entry.Name()), ".")); !entry.IsDir() && slices.Contains(manifestExtensions, extension) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("the folder %s holds no .yaml, .yml or .json file", path)
	}
	return files, nil
}

// read stops just past the size that the decoder refuses. It also stops at Ctrl-C, which would
// otherwise seem to do nothing while the command waits for standard input.
func read(cmd *cobra.Command, path string) (name string, data []byte, err error) {
	name, source := "standard input", cmd.InOrStdin()
	if path != stdinPath {
		file, err := os.Open(path)
		if err != nil {
			return "", nil, err
		}
		defer file.Close()
		name, source = path, file
	}
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(io.LimitReader(source, manifest.MaxSize+1))
		done <- err
	}()
	select {
	case err := <-done:
		return name, text, err
	case <-cmd.Context().Done():
		return "", nil, errors.New("interrupted while reading " + name)
	}
}

// manifests reads the files as objects of any kind.
func (f *fileFlag) manifests(cmd *cobra.Command) (objs []*unstructured.Unstructured, err error) {
	err = f.each(cmd, func(name string, data []byte) error {
		decoded, err := manifest.Decode(data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		objs = append(objs, decoded...)
		return nil
	})
	return objs, err
}

// hubObjects reads the files as objects of a hub, and prints their warnings.
func (f *fileFlag) hubObjects(cmd *cobra.Command) (*emulator.Files, error) {
	files := &emulator.Files{}
	err := f.each(cmd, files.Add)
	warn(cmd, files.Warnings...)
	switch all, relevant := files.Count(); {
	case err != nil || len(f.paths) == 0:
	case all == 0:
		// A failed export must not pass for a change that changes nothing.
		return nil, errNoObjects
	case relevant == 0:
		warn(cmd, "The files hold no AddOnDeploymentConfig, addon or cluster.")
	}
	return files, err
}
