// Package webhook stands in for two of the webhooks on an OCM hub: addon conversion and the validation of works.
package webhook

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Server serves the webhooks on a loopback port.
type Server struct {
	server *http.Server
	url    string
	caPEM  []byte
}

// Start serves with a certificate for 127.0.0.1 that caPEM has signed. It asks hub who may name an executor.
func Start(certFile, keyFile string, caPEM []byte, hub client.Writer) (*Server, error) {
	cert, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle(convertPath, reviewer(convertAll))
	mux.Handle(validatePath, reviewer(validator{hub}.review))
	server := &http.Server{
		Handler: mux, ReadHeaderTimeout: time.Minute,
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{cert}},
		// A killed API server breaks its connections, which is no news.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	go func() { _ = server.ServeTLS(listener, "", "") }()
	return &Server{server: server, url: "https://" + listener.Addr().String(), caPEM: caPEM}, nil
}

// Stop closes the port and all connections.
func (s *Server) Stop() { _ = s.server.Close() }

// reviewer serves a function that turns a review's request into its response, in place.
func reviewer[Review any](answer func(*Review)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var review Review
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		answer(&review)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(&review) // It fails only when the caller has gone.
	}
}
