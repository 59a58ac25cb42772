package node

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Import loads an image archive, as docker save writes it.
func (n *Node) Import(archive string) error {
	return command("ctr", "--address="+n.socket(), "--namespace="+criNamespace, "images", "import", "--snapshotter=native", archive)
}

// ImportProgram loads an image that holds only a statically linked program, and runs it as nobody.
func (n *Node) ImportProgram(image, program string) error {
	tag, errTag := name.NewTag(image)
	code, errCode := os.ReadFile(program)
	var layer bytes.Buffer
	files := tar.NewWriter(&layer)
	if err := errors.Join(errTag, errCode, files.AddFS(fstest.MapFS{"program": {Data: code, Mode: 0o755}}), files.Close()); err != nil {
		return err
	}
	packed, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: []string{"/program"}, User: "65534"},
	})
	if err == nil {
		packed, err = mutate.AppendLayers(packed, static.NewLayer(layer.Bytes(), types.DockerUncompressedLayer))
	}
	archive := filepath.Join(n.dir, "image.tar")
	if err == nil {
		err = tarball.WriteToFile(archive, tag, packed)
	}
	if err != nil {
		return err
	}
	return n.Import(archive)
}
