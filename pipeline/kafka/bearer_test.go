package kafka

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/mergehouse/mergehouse/pipeline"
)

// unsignedToken is of the kind that the broker's built-in validator takes.
func unsignedToken(t *testing.T, scope string, life time.Duration) string {
	token, err := jwt.NewWithClaims(jwt.SigningMethodNone, jwt.MapClaims{"sub": "worker", "scope": scope, "exp": time.Now().Add(life).Unix()}).
		SignedString(jwt.UnsafeAllowNoneSignatureType)
	if err != nil {
		t.Error(err)
	}
	return token
}

func tokenFile(t *testing.T, token string) string {
	path := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(path, []byte(token+"\n"), 0o600))
	return path
}

// tokenServer fails its first two requests, and repeats a wrong secret in its refusal.
func tokenServer(t *testing.T, secret string) string {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch id, given, _ := r.BasicAuth(); {
		case requests.Add(1) <= 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		case id != "worker" || given != secret || r.FormValue("grant_type") != "client_credentials":
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, given+r.FormValue("client_secret"))
		default:
			fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, unsignedToken(t, r.FormValue("scope"), time.Hour))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// testRenewal uses a listener that drops each connection after sessionLife, as a broker does when a token ends.
func testRenewal(t *testing.T, config Config, sessionLife time.Duration) {
	renew := func(life time.Duration) {
		must(t, os.Rename(tokenFile(t, unsignedToken(t, "kafka", life)), config.TokenFile))
	}
	cluster, err := open(t, config)
	must(t, err)
	publishTexts(t, cluster, "before")
	renew(-time.Hour)
	time.Sleep(sessionLife)
	if _, _, err := cluster.Lags(t.Context(), "one"); err == nil || pipeline.IsTransient(err) {
		t.Fatalf("with an expired token in the file, got %v", err)
	}
	renew(time.Hour)
	cluster.Close() // drops the refusal that the metadata cache holds
	joined, working := make(chan struct{}, 100), make(chan error, 1)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() {
		defer stop()
		_, err := cluster.Parse(ctx, wrap, WorkerOptions{SessionTimeout: draining.SessionTimeout, Ready: func() { joined <- struct{}{} }})
		working <- err
	}()
	for range 2 { // the second time, because the broker has dropped the worker
		select {
		case <-joined:
		case err := <-working:
			t.Fatalf("the worker ended with %v", err)
		}
	}
	publishTexts(t, cluster, "after")
	must(t, cluster.awaitGroup(ctx, cluster.events, cluster.parseGroup(), func() bool { return true }))
	stop()
	must(t, <-working)
}

func TestMSKTokenIsSignedWithTheEnvironmentsKey(t *testing.T) {
	const secret = "example-secret-key"
	for name, value := range map[string]string{
		"AWS_REGION": "eu-west-1", "AWS_ACCESS_KEY_ID": "EXAMPLEKEY", "AWS_SECRET_ACCESS_KEY": secret, "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	config := Config{TopicPrefix: "p", SASL: "aws-msk-iam"}
	cluster, err := New(config, time.Second)
	must(t, err)
	if cluster.transport.TLS == nil || cluster.transport.SASL.Name() != "OAUTHBEARER" {
		t.Error("the login is not OAUTHBEARER over TLS")
	}
	_, message, err := cluster.transport.SASL.Start(t.Context())
	must(t, err)
	signed, err := base64.RawURLEncoding.DecodeString(strings.TrimSuffix(strings.TrimPrefix(string(message), "n,,\x01auth=Bearer "), "\x01\x01"))
	must(t, err)
	address, err := url.Parse(string(signed))
	must(t, err)
	query := address.Query()
	if credential := query.Get("X-Amz-Credential"); query.Get("Action") != "kafka-cluster:Connect" || query.Get("X-Amz-Signature") == "" ||
		!strings.HasPrefix(credential, "EXAMPLEKEY/") || !strings.Contains(credential, "/eu-west-1/") || strings.Contains(string(signed), secret) {
		t.Errorf("the token is %s", signed)
	}
	t.Setenv("AWS_REGION", "")
	if _, err := New(config, time.Second); err == nil || !strings.Contains(err.Error(), "AWS_REGION") {
		t.Errorf("with no region, got %v", err)
	}
}
