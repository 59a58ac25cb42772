package render

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/berth-addon/berth/internal/stored"
)

// certifying names the template functions that return a new certificate with its key.
var certifying = []string{"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey"}

// unrepeatable names the others that answer differently each time.
var unrepeatable = []string{
	"genPrivateKey", "randAlpha", "randAlphaNum", "randAscii", "randBytes", "randInt", "randNumeric",
	"uuidv4", "shuffle", "htpasswd", "bcrypt", "encryptAES", "now", "ago",
}

var sprigFuncs = sprig.TxtFuncMap()

// record maps the key of a call to what the function returned.
type record = stored.Generated

// recorder makes one run of the engine repeatable: a call that an earlier run made gets the same answer.
type recorder struct {
	previous record
	// used holds the answers of this run.
	used         record
	certificates []*x509.Certificate
	// files are the templates being executed, innermost last.
	files []fileCalls
}

// fileCalls counts within one execution of a file. A checksum annotation that includes the file
// therefore sees the very secrets that the file ships.
type fileCalls struct {
	name   string
	counts map[string]int
}

func newRecorder(previous record) *recorder {
	return &recorder{previous: previous, used: record{}}
}

// markFiles makes each template announce itself, since Helm does not tell a function where it was
// called. It adds no line, so errors keep their line numbers.
func markFiles(c *chart.Chart) {
	c.Templates = slices.Clone(c.Templates)
	for i, file := range c.Templates {
		if !strings.HasPrefix(path.Base(file.Name), "_") {
			name := path.Join(c.ChartFullPath(), file.Name)
			c.Templates[i] = &common.File{Name: file.Name, Data: fmt.Appendf(nil, "{{berthEnter %q}}%s{{berthLeave}}", name, file.Data)}
		}
	}
}

func (r *recorder) funcs() template.FuncMap {
	funcs := template.FuncMap{
		"berthEnter": func(name string) string {
			r.files = append(r.files, fileCalls{name: name, counts: map[string]int{}})
			return ""
		},
		"berthLeave": func() string {
			r.files = r.files[:len(r.files)-1]
			return ""
		},
		"has":    has,
		"keys":   sortedKeys,
		"values": sortedValues,
	}
	for _, name := range slices.Concat(certifying, unrepeatable) {
		funcs[name] = r.wrap(name, reflect.ValueOf(sprigFuncs[name]))
	}
	return funcs
}

// wrap uses reflection because sprig's certificate type is unexported, and its functions accept no other.
func (r *recorder) wrap(name string, original reflect.Value) any {
	errorType := reflect.TypeFor[error]()
	resultType := original.Type().Out(0)
	signature := reflect.FuncOf(slices.Collect(original.Type().Ins()), []reflect.Type{resultType, errorType}, false)
	return reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
		result := reflect.New(resultType)
		answer, err := r.answer(name, original, args)
		if err == nil {
			// A fresh answer takes this path too, so that it cannot differ from its replay.
			err = json.Unmarshal(answer, result.Interface())
		}
		if err == nil && slices.Contains(certifying, name) {
			r.noteCertificate(result.Elem().FieldByName("Cert").String())
		}
		return []reflect.Value{result.Elem(), reflect.ValueOf(&err).Elem()}
	}).Interface()
}

func (r *recorder) noteCertificate(text string) {
	if block, _ := pem.Decode([]byte(text)); block != nil {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			r.certificates = append(r.certificates, certificate)
		}
	}
}

func (r *recorder) answer(name string, original reflect.Value, args []reflect.Value) (json.RawMessage, error) {
	key, err := r.nextKey(name, args)
	if err != nil {
		return nil, err
	}
	if answer, ok := r.used[key]; ok {
		return answer, nil
	}
	answer, ok := r.previous[key]
	if !ok {
		results := original.Call(args)
		if err, failed := results[len(results)-1].Interface().(error); failed {
			return nil, err
		}
		if answer, err = json.Marshal(results[0].Interface()); err != nil {
			return nil, err
		}
	}
	r.used[key] = answer
	return answer, nil
}

// nextKey counts equal calls only, so that a call which a setting adds or removes shifts no other kind of call.
func (r *recorder) nextKey(name string, args []reflect.Value) (string, error) {
	file := r.files[len(r.files)-1]
	parts := []any{file.name, name}
	for _, arg := range args {
		parts = append(parts, arg.Interface())
	}
	call, err := digest(parts)
	if err != nil {
		return "", err
	}
	file.counts[call]++
	return fmt.Sprintf("%s.%d", call, file.counts[call]), nil
}

// sortedKeys replaces sprig's keys, whose random order would restart Pods on every pass.
func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
