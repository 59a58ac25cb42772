// Greeter serves the greeter example's webhooks in its Pod, with the port and the Secret that the chart gives it.
package main

import (
	"log"
	"net/http"
	"time"

	"github.com/berth-addon/berth/test/demo/greeter"
)

func main() {
	server := http.Server{Addr: ":9443", Handler: new(greeter.Server).Handler(), ReadHeaderTimeout: time.Minute}
	log.Fatal(server.ListenAndServeTLS("/tls/tls.crt", "/tls/tls.key"))
}
