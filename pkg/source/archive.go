package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
)

// packedSubchart matches the archives that Helm would unpack.
var packedSubchart = regexp.MustCompile(`^(charts/[^/]+/)*charts/[^_./][^/]*\.tgz$`)

// unpack returns the files of a chart archive, named as if it were the folder dir.
func unpack(data []byte, dir string, spent *budget) ([]*archive.BufferedFile, error) {
	if err := checkArchive(data, dir, spent); err != nil {
		return nil, err
	}
	files, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		file.Name = path.Join(dir, file.Name)
	}
	return files, nil
}

// checkArchive refuses what Helm would let through: any number of entries, and links, which it
// reads as empty files.
func checkArchive(data []byte, dir string, spent *budget) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("it is not a chart archive as helm package writes one: %w", err)
	}
	// Headers are not counted as files are, so the stream has a bound of its own.
	entries := tar.NewReader(io.LimitReader(unzipped, 2*maxBytes))
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the archive is damaged: %w", err)
		}
		name := strings.ReplaceAll(header.Name, `\`, "/")
		switch {
		case path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), ".."):
			return fmt.Errorf("the path %q leaves the chart; pack it again with helm package", header.Name)
		case header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink:
			return fmt.Errorf("%q is a link; pack the chart again with helm package", header.Name)
		}
		if err := spent.spend(path.Join(dir, name), header.Size); err != nil {
			return err
		}
	}
}

// unpackSubcharts replaces packed subcharts with folders. Helm would give each archive a fresh
// size limit, however deeply they nest.
func unpackSubcharts(files []*archive.BufferedFile, spent *budget) ([]*archive.BufferedFile, error) {
	var plain []*archive.BufferedFile
	for i := 0; i < len(files); i++ {
		file := files[i]
		if !packedSubchart.MatchString(file.Name) {
			plain = append(plain, file)
			continue
		}
		inner, err := unpack(file.Data, file.Name+".d", spent)
		if err != nil {
			return nil, fmt.Errorf("subchart %s: %w", path.Base(file.Name), err)
		}
		files = append(files, inner...)
	}
	return plain, nil
}
