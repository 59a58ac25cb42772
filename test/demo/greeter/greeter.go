// Package greeter stands in for the Pod of the greeter example: it serves the chart's two webhooks on loopback.
package greeter

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// Secret is the name of the Secret that holds the chart's certificate.
	Secret = "greeter-tls"
	// Refusal is the admission webhook's answer to a Greeting without a message.
	Refusal = "a Greeting needs a message"

	host = "127.0.0.1"
)

// Server is the webhook server. It fails every handshake until Mount has given it a certificate.
type Server struct {
	http        http.Server
	port        int
	certificate atomic.Pointer[tls.Certificate]

	mu    sync.Mutex
	calls []string
}

// Start serves on a free port until Stop.
func Start() (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return nil, fmt.Errorf("start the greeter's webhooks: %w", err)
	}
	s := &Server{port: listener.Addr().(*net.TCPAddr).Port}
	s.http.Handler, s.http.ReadHeaderTimeout = s.Handler(), time.Minute
	// A handshake fails whenever the API server distrusts the certificate, and its client is told so.
	s.http.ErrorLog = log.New(io.Discard, "", 0)
	s.http.TLSConfig = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificate.Load(), nil }}
	go func() { _ = s.http.ServeTLS(listener, "", "") }() // It ends with Stop.
	return s, nil
}

// Handler answers both webhooks.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /validate", handle(s, validate))
	mux.Handle("POST /convert", handle(s, convert))
	return mux
}

// Stop closes the port and every connection.
func (s *Server) Stop() {
	_ = s.http.Close() // Nothing is left to do about a listener that will not close.
}

// Variables returns, as YAML, the customizedVariables that point the chart's Service at this server.
func (s *Server) Variables() string {
	return fmt.Sprintf(`[{name: externalName, value: %q}, {name: webhookPort, value: "%d"}]`, host, s.port)
}

// Mount serves the certificate that a Pod in the namespace would get.
func (s *Server) Mount(ctx context.Context, cluster client.Reader, namespace string) error {
	var secret corev1.Secret
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: Secret}, &secret); err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return fmt.Errorf("read Secret %s/%s: %w", namespace, Secret, err)
	}
	s.certificate.Store(&pair)
	return nil
}

// Calls lists the distinct URLs that were called, each with the name that the caller asked the certificate to prove.
func (s *Server) Calls() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *Server) record(call string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.calls, call) {
		s.calls = append(s.calls, call)
	}
}

func handle[Review any](s *Server, answer func(*Review) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.record("https://" + r.TLS.ServerName + r.URL.Path)
		var review Review
		err := json.NewDecoder(r.Body).Decode(&review)
		if err == nil {
			err = answer(&review)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review) // The caller reports an answer that breaks off.
	}
}

var errNoRequest = errors.New("the review holds no request")

func validate(review *admissionv1.AdmissionReview) error {
	if review.Request == nil {
		return errNoRequest
	}
	var greeting struct{ Spec struct{ Message string } }
	if err := json.Unmarshal(review.Request.Object.Raw, &greeting); err != nil {
		return err
	}
	review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: greeting.Spec.Message != ""}
	if !review.Response.Allowed {
		review.Response.Result = &metav1.Status{Message: Refusal}
	}
	return nil
}

func convert(review *apiextensionsv1.ConversionReview) error {
	if review.Request == nil {
		return errNoRequest
	}
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, object := range review.Request.Objects {
		greeting := &unstructured.Unstructured{}
		if err := greeting.UnmarshalJSON(object.Raw); err != nil {
			return err
		}
		greeting.SetAPIVersion(review.Request.DesiredAPIVersion)
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Object: greeting})
	}
	return nil
}

// Greet has the API server admit a Greeting, without storing it. It is written in the version that
// is not the stored one, so that it takes both webhooks.
func Greet(ctx context.Context, cluster client.Writer, message string) error {
	return cluster.Create(ctx, &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "greeter.berth.dev/v1alpha1", "kind": "Greeting",
		"metadata": map[string]any{"namespace": metav1.NamespaceDefault, "name": "hello"},
		"spec":     map[string]any{"message": message},
	}}, client.DryRunAll)
}
