package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// A test keeps these, and the labels, the same as the Dockerfile's.
const (
	defaultBase = "gcr.io/distroless/static-debian13:nonroot"
	user        = "65532:65532"
	entrypoint  = "/berth"
)

func (o options) build(platform v1.Platform, program string) (v1.Image, error) {
	base, err := o.baseFor(platform)
	if err != nil {
		return nil, fmt.Errorf("fetch the base %s; name a mirror of it with -base: %w", o.base, err)
	}
	format, err := base.MediaType()
	if err != nil {
		return nil, err
	}
	layer, err := o.layer(program, format)
	if err != nil {
		return nil, err
	}
	image, err := mutate.AppendLayers(base, layer)
	if err != nil {
		return nil, err
	}
	file, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	// A base that is no index is returned whatever platform was asked for.
	if file.Architecture != platform.Architecture {
		return nil, fmt.Errorf("the base %s is for %s; name one that has this architecture", o.base, file.Architecture)
	}
	return mutate.Config(image, o.configure(file.Config))
}

func (o options) baseFor(platform v1.Platform) (v1.Image, error) {
	if o.base == "scratch" {
		return mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: platform.OS, Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"}})
	}
	reference, err := name.ParseReference(o.base)
	if err != nil {
		return nil, err
	}
	return remote.Image(reference, credentials, remote.WithPlatform(platform))
}

// layer has no timestamps, so that the same program gives the same digest.
func (o options) layer(program string, format types.MediaType) (v1.Layer, error) {
	code, errCode := os.ReadFile(program)
	license, errLicense := os.ReadFile(o.license)
	if err := errors.Join(errCode, errLicense); err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	err := writer.AddFS(fstest.MapFS{
		"berth":            {Data: code, Mode: 0o755},
		"controller":       {Data: []byte("berth"), Mode: fs.ModeSymlink | 0o777},
		"licenses":         {Mode: fs.ModeDir | 0o755},
		"licenses/LICENSE": {Data: license, Mode: 0o644},
	})
	if err := errors.Join(err, writer.Close()); err != nil {
		return nil, err
	}
	// Podman and CRI-O refuse a manifest that mixes Docker's media types with OCI's.
	layerFormat := types.DockerLayer
	if format == types.OCIManifestSchema1 {
		layerFormat = types.OCILayer
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(layerFormat), tarball.WithCompressedCaching)
}

func (o options) configure(config v1.Config) v1.Config {
	labels := map[string]string{}
	maps.Copy(labels, config.Labels)
	maps.Copy(labels, map[string]string{
		"org.opencontainers.image.title":    "Berth",
		"org.opencontainers.image.source":   "https://github.com/berth-addon/berth",
		"org.opencontainers.image.licenses": "Apache-2.0",
		"org.opencontainers.image.version":  o.version,
	})
	config.Labels, config.User, config.WorkingDir = labels, user, "/"
	config.Entrypoint, config.Cmd = []string{entrypoint}, nil
	return config
}
