package render

import (
	// Digests in image names are valid only when their algorithm is linked in.
	_ "crypto/sha256"
	_ "crypto/sha512"
	"fmt"
	"slices"
	"strings"

	"github.com/distribution/reference"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// ValidateImage returns an error unless a kubelet would accept the image's name.
func ValidateImage(image string) error {
	if _, err := reference.ParseNormalizedNamed(image); err != nil {
		return fmt.Errorf("%q is not a valid image name: %w", image, err)
	}
	return nil
}

// injectedImage asks a mesh's injector to fill the image in.
const injectedImage = "auto"

// Mirror returns the image as the last registry that changes it names it. A registry with no source
// takes every image, and one with no mirror is ignored. An image that names no registry is on docker.io.
func Mirror(registries []addonv1.ImageMirror, image string) string {
	if image == injectedImage {
		return image
	}
	return mirrorAs(registries, spellings(image)...)
}

// mirrorAs mirrors an image that has these names. If no registry takes it, it keeps the first.
func mirrorAs(registries []addonv1.ImageMirror, names ...string) string {
	for _, registry := range slices.Backward(registries) {
		for _, name := range names {
			if mirrored := mirrorOne(registry, name); mirrored != name {
				return mirrored
			}
		}
	}
	return names[0]
}

// spellings returns the image as it is written, and then in the other ways that mean the same.
func spellings(image string) []string {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil || reference.Domain(named) != "docker.io" {
		return []string{image}
	}
	path := strings.TrimPrefix(named.String(), "docker.io/")
	return []string{image, named.String(), "docker.io/" + reference.FamiliarString(named), "index.docker.io/" + path, "registry-1.docker.io/" + path}
}

func mirrorOne(registry addonv1.ImageMirror, image string) string {
	source, mirror := strings.TrimSuffix(registry.Source, "/"), strings.TrimSuffix(registry.Mirror, "/")
	if mirror == "" {
		return image
	}
	if source == "" {
		return mirror + "/" + image[strings.LastIndex(image, "/")+1:]
	}
	rest, found := strings.CutPrefix(image, source)
	// quay.io/team must not take quay.io/teammate, nor quay.io take quay.io:5000.
	isVersion := strings.IndexAny(rest, ":@") == 0 && !strings.Contains(rest, "/")
	if found && (rest == "" || rest[0] == '/' || isVersion) {
		return mirror + rest
	}
	return image
}

// mirrorImages mirrors the container's own image and those that it is told to run.
func mirrorImages(registries []addonv1.ImageMirror, container map[string]any) error {
	own := textAt(container, "image")
	container["image"] = Mirror(registries, own)
	if err := ValidateImage(textAt(container, "image")); err != nil {
		return err
	}
	m := mentions{registries: registries, own: own}
	for _, key := range []string{"command", "args"} {
		args, _ := container[key].([]any)
		if err := m.mirrorArgs(args); err != nil {
			return err
		}
	}
	for _, variable := range mapsAt(container, "env") {
		if value, ok := variable["value"].(string); ok {
			mirrored, err := m.mirror(textAt(variable, "name"), value)
			if err != nil {
				return err
			}
			variable["value"] = mirrored
		}
	}
	return nil
}

// mentions finds images in a container's arguments and environment.
type mentions struct {
	registries []addonv1.ImageMirror
	own        string
}

func (m mentions) mirrorArgs(args []any) error {
	flag := ""
	for i, item := range args {
		arg, _ := item.(string)
		name, value, joined := strings.Cut(arg, "=")
		if !joined {
			name, value = flag, arg
		}
		mirrored, err := m.mirror(name, value)
		if err != nil {
			return err
		}
		if mirrored != value {
			args[i] = strings.TrimSuffix(arg, value) + mirrored
		}
		if flag = ""; !joined && strings.HasPrefix(arg, "-") {
			flag = arg
		}
	}
	return nil
}

// mirror needs evidence beyond syntax, since namespace/name, host:port and key:NoSchedule all parse as images.
func (m mentions) mirror(name, value string) (string, error) {
	if len(m.registries) == 0 || !strings.ContainsAny(value, "/:") || ValidateImage(value) != nil {
		return value, nil
	}
	name = strings.ToLower(name)
	_, version, versioned := strings.Cut(value[strings.LastIndex(value, "/")+1:], ":")
	var mirrored string
	switch {
	case value == m.own, strings.Contains(value, "@"), strings.HasSuffix(name, "image"), strings.HasPrefix(name, "related_image"),
		strings.Contains(name, "image") && strings.Trim(version, "0123456789") != "":
		mirrored = Mirror(m.registries, value)
	case versioned && strings.Contains(name, "image"):
		// It may be the host and port of a registry, and so not on docker.io.
		mirrored = mirrorAs(m.registries, value)
	case versioned && strings.Contains(value, "/"), strings.Contains(name, "image"):
		// Only a registry that names the source says that this is an image.
		mirrored = mirrorAs(withSource(m.registries), value)
	default:
		return value, nil
	}
	return mirrored, ValidateImage(mirrored)
}

func withSource(registries []addonv1.ImageMirror) []addonv1.ImageMirror {
	return slices.DeleteFunc(slices.Clone(registries), func(r addonv1.ImageMirror) bool { return r.Source == "" })
}
