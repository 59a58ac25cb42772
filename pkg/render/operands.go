package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/manifest"
)

var (
	// imagePath matches fields such as .spec.image, .images.agent and .sidecarImage.repository.
	imagePath = regexp.MustCompile(`(?i)(image([._-]?(name|ref|reference|repo|repository|registry))?|images(\.[^.]+)?|\.related_image[^.]*)$`)
	// imageLine finds an image in a file that a field holds.
	imageLine = regexp.MustCompile(`(?i)image"?\s*[:=] *["']?([\w.-]+[/:][\w./:@-]+)`)
)

// operands mirrors the images that a custom resource or a ConfigMap tells an operator to run.
type operands struct {
	registries []addonv1.ImageMirror
	// left are the fields with an image that a registry would take, and that are not safe to change.
	left  []string
	found bool
}

// mirrorOperands changes obj in place, and adds a notice for each image that it had to leave.
func (c *configurer) mirrorOperands(obj *unstructured.Unstructured) {
	if len(c.Registries) == 0 || builtIn().Recognizes(obj.GroupVersionKind()) && obj.GetKind() != "ConfigMap" {
		return
	}
	o := operands{registries: c.Registries}
	for key, value := range obj.Object {
		if key != "metadata" {
			obj.Object[key] = o.mirror(key, obj.Object, value)
		}
	}
	c.hasOperands = c.hasOperands || o.found
	slices.Sort(o.left)
	for _, path := range slices.Compact(o.left) {
		c.notices = append(c.notices, fmt.Sprintf(
			"The registries are not applied to %s of %s, which is not plainly a whole image name. Set it through values or a patch.", path, manifest.IDOf(obj)))
	}
}

func (o *operands) mirror(path string, parent map[string]any, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			value[key] = o.mirror(path+"."+key, value, child)
		}
	case []any:
		for i, child := range value {
			value[i] = o.mirror(path, parent, child)
		}
	case string:
		return o.text(path, parent, value)
	}
	return value
}

func (o *operands) text(path string, parent map[string]any, text string) string {
	named, err := reference.ParseNormalizedNamed(text)
	if err != nil || !imagePath.MatchString(path) {
		for _, match := range imageLine.FindAllStringSubmatch(text, -1) {
			o.leave(path, match[1])
		}
		return text
	}
	registry := textAt(parent, "registry")
	switch {
	case registry == text:
		// It is judged together with the repository beside it.
	case registry != "":
		o.leave(path, registry+"/"+text)
	case strings.HasSuffix(strings.ToLower(path), "containers.image"), strings.HasPrefix(text, reference.Domain(named)+"/") && isWhole(path):
		o.found = true
		return Mirror(o.registries, text)
	case strings.ContainsAny(text, "/:.") || strings.HasSuffix(path, ".image"):
		// The operator may put a registry before it, or a name after it.
		o.leave(path, text)
	}
	return text
}

// isWhole is false for a field that may hold only the start of an image's name.
func isWhole(path string) bool {
	path = strings.ToLower(path)
	return !strings.HasSuffix(path, "registry") && !strings.HasSuffix(path, "imagerepository") && !strings.HasSuffix(path, "imagerepo")
}

func (o *operands) leave(path, image string) {
	if Mirror(o.registries, image) != image {
		o.left = append(o.left, path)
	}
}
