package rig

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
)

// TLS returns a DSN that reaches the server's native protocol through TLS, and
// the file of the certificate to trust, as for SSL_CERT_FILE. The embedded
// engine opens no secure port, so TLS ends in a relay in front of it.
func (s *ClickHouseServer) TLS() (dsn, certificateFile string) {
	s.t.Helper()
	donor := httptest.NewTLSServer(nil) // its certificate is valid for 127.0.0.1
	donor.Close()
	certificateFile = filepath.Join(s.dataDir, "certificate.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})
	must(s.t, "save the certificate", os.WriteFile(certificateFile, certificate, 0o600))

	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: donor.TLS.Certificates})
	must(s.t, "listen for TLS", err)
	s.t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client, fmt.Sprintf("127.0.0.1:%d", s.ports.Native))
		}
	}()
	address, err := url.Parse(s.DSN)
	must(s.t, "parse the DSN", err)
	address.Host, address.RawQuery = listener.Addr().String(), "secure=true"
	return address.String(), certificateFile
}

func relay(client net.Conn, target string) {
	defer client.Close()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}
