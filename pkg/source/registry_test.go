package source

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

// stubNetwork answers every request without sending it.
type stubNetwork struct{ reached bool }

func (s *stubNetwork) RoundTrip(*http.Request) (*http.Response, error) {
	s.reached = true
	return httptest.NewRecorder().Result(), nil
}

func TestRegistriesUsePlainHTTPOnlyOnLoopback(t *testing.T) {
	for address, want := range map[string]bool{
		"http://localhost:5000/v2/":    true,
		"http://[::1]:5000/v2/":        true,
		"https://registry.example/v2/": true,
		"http://localhost.example/v2/": false,
	} {
		network := &stubNetwork{}
		_, err := registryTransport{ctx: t.Context(), next: network}.RoundTrip(httptest.NewRequest(http.MethodGet, address, nil))
		if network.reached != want || (err == nil) != want {
			t.Errorf("%s: sent is %v with error %v, want %v", address, network.reached, err, want)
		}
	}
}
