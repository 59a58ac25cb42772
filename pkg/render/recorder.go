package render

import (
	"encoding/base64"
	"encoding/json"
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

	"github.com/berth-addon/berth/internal/generated"
)

var sprigFuncs = sprig.TxtFuncMap()

// recorder has a source answer the calls that would differ from one run of the engine to the next.
type recorder struct {
	source generated.Source
	// made holds the first call at each site.
	made    []generated.Call
	results map[string]json.RawMessage
	// turns counts the calls of each function in each file.
	turns map[string]int
	// files are the templates being executed, innermost last.
	files []fileCalls
}

// fileCalls counts within one execution of a file. A checksum annotation that includes the file
// therefore sees the very secrets that the file ships.
type fileCalls struct {
	name   string
	counts map[string]int
}

func newRecorder(source generated.Source) *recorder {
	return &recorder{source: source, results: map[string]json.RawMessage{}, turns: map[string]int{}}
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
		"buildCustomCert": r.customCertificate(),
		"has":             has,
		"keys":            sortedKeys,
		"values":          sortedValues,
	}
	for _, name := range generated.Funcs() {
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
		return []reflect.Value{result.Elem(), reflect.ValueOf(&err).Elem()}
	}).Interface()
}

// customCertificate lets a chart rebuild a certificate that it has just generated. Sprig's function would refuse a probe.
func (r *recorder) customCertificate() any {
	original := reflect.ValueOf(sprigFuncs["buildCustomCert"])
	return reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
		result := reflect.New(original.Type().Out(0)).Elem()
		encoded := func(field string) string {
			return base64.StdEncoding.EncodeToString([]byte(result.FieldByName(field).String()))
		}
		for _, call := range r.made {
			result.SetZero()
			if json.Unmarshal(call.Result, result.Addr().Interface()) == nil && encoded("Cert") == args[0].String() && encoded("Key") == args[1].String() {
				return []reflect.Value{result, reflect.Zero(original.Type().Out(1))}
			}
		}
		return original.Call(args)
	}).Interface()
}

func (r *recorder) answer(name string, original reflect.Value, args []reflect.Value) (json.RawMessage, error) {
	call, err := r.nextCall(name, args)
	if err != nil {
		return nil, err
	}
	if result, ok := r.results[call.Site]; ok {
		return result, nil
	}
	call.Make = func() (json.RawMessage, error) {
		results := original.Call(args)
		if err, failed := results[len(results)-1].Interface().(error); failed {
			return nil, err
		}
		return json.Marshal(results[0].Interface())
	}
	if call.Result, err = r.source(call); err != nil {
		return nil, err
	}
	r.made, r.results[call.Site] = append(r.made, call), call.Result
	return call.Result, nil
}

// nextCall counts only equal calls for the site, so that a call which a setting adds or removes shifts no other kind of call.
func (r *recorder) nextCall(name string, args []reflect.Value) (generated.Call, error) {
	file := r.files[len(r.files)-1]
	parts := []any{file.name, name}
	for _, arg := range args {
		parts = append(parts, arg.Interface())
	}
	call, err := digest(parts)
	if err != nil {
		return generated.Call{}, err
	}
	turn := file.name + " " + name
	file.counts[call]++
	r.turns[turn]++
	return generated.Call{
		Func: name, Args: parts[2:], Site: fmt.Sprintf("%s.%d", call, file.counts[call]), Turn: fmt.Sprint(turn, " ", r.turns[turn]),
	}, nil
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
