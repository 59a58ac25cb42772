// Image packs built programs into Berth's container image, as the Dockerfile would, with no daemon.
//
//	image -tag IMAGE -version VERSION [-base IMAGE|scratch] [-output FILE] ARCH=PROGRAM...
//
// Without -output it pushes an index of all the architectures, with the credentials of docker login or podman login.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

var credentials = remote.WithAuthFromKeychain(authn.DefaultKeychain)

type options struct {
	tag, version, base, license, output string
}

func main() {
	var o options
	flag.StringVar(&o.tag, "tag", "", "the image's name and tag")
	flag.StringVar(&o.version, "version", "", "the version for its label")
	flag.StringVar(&o.base, "base", defaultBase, "the base image, or scratch, which has no CA roots")
	flag.StringVar(&o.license, "license", "LICENSE", "the file for /licenses")
	flag.StringVar(&o.output, "output", "", "write an archive for one architecture to this file, instead of pushing")
	flag.Parse()
	if err := o.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func (o options) run(programs []string) error {
	tag, err := name.NewTag(o.tag)
	if err != nil {
		return fmt.Errorf("-tag: %w", err)
	}
	if len(programs) == 0 || o.output != "" && len(programs) > 1 {
		return errors.New("give one ARCH=PROGRAM with -output, and at least one without")
	}
	var images []mutate.IndexAddendum
	for _, argument := range programs {
		arch, program, ok := strings.Cut(argument, "=")
		if !ok {
			return fmt.Errorf("%q is not ARCH=PROGRAM", argument)
		}
		platform := v1.Platform{OS: "linux", Architecture: arch}
		image, err := o.build(platform, program)
		if err != nil {
			return fmt.Errorf("build for %s: %w", platform, err)
		}
		if o.output != "" {
			return tarball.WriteToFile(o.output, tag, image)
		}
		images = append(images, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &platform}})
	}
	return remote.WriteIndex(tag, mutate.AppendManifests(empty.Index, images...), credentials)
}
