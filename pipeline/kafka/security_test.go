package kafka

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/rig/kafkarig"
)

// identity is the files of a self-signed certificate for 127.0.0.1.
type identity struct{ cert, key, both string }

func newIdentity(t *testing.T, name string) identity {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	save := func(text []byte) string {
		path := filepath.Join(t.TempDir(), name+".pem")
		must(t, os.WriteFile(path, text, 0o600))
		return path
	}
	return identity{save(certPEM), save(keyPEM), save(append(keyPEM, certPEM...))}
}

func TestSecurity(t *testing.T) {
	const password, wrong = "right-password", "wrong-password"
	server, client, stranger := newIdentity(t, "broker"), newIdentity(t, "worker"), newIdentity(t, "stranger")
	const scramModule = "=org.apache.kafka.common.security.scram.ScramLoginModule required;"
	const bearerModule = `=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka";`
	broker := kafkarig.Start(t, kafkarig.Options{
		Listeners: []kafkarig.Listener{{Name: "TLS", Protocol: "SSL"}, {Name: "MUTUAL", Protocol: "SSL"}, {Name: "LOGIN", Protocol: "SASL_SSL"}, {Name: "BRIEF", Protocol: "SASL_PLAINTEXT"}},
		Properties: []string{
			"ssl.keystore.type=PEM", "ssl.keystore.location=" + server.both,
			"ssl.truststore.type=PEM", "ssl.truststore.location=" + client.cert,
			"listener.name.mutual.ssl.client.auth=required",
			"sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
			"listener.name.brief.sasl.enabled.mechanisms=OAUTHBEARER",
			"listener.name.brief.oauthbearer.connections.max.reauth.ms=1500",
			"listener.name.brief.oauthbearer.sasl.jaas.config" + bearerModule,
			"listener.name.login.oauthbearer.sasl.jaas.config" + bearerModule,
			`listener.name.login.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_worker="` + password + `";`,
			"listener.name.login.scram-sha-256.sasl.jaas.config" + scramModule,
			"listener.name.login.scram-sha-512.sasl.jaas.config" + scramModule,
		},
		FormatArgs: []string{
			"--add-scram", "SCRAM-SHA-256=[name=worker,password=" + password + "]",
			"--add-scram", "SCRAM-SHA-512=[name=worker,password=" + password + "]",
		},
	})
	login := func(mechanism, password string) Config {
		return Config{CAFile: server.cert, SASL: mechanism, User: "worker", Password: password}
	}
	oauth := func(secret, scope string) Config {
		config := login("oauthbearer", secret)
		config.TokenURL, config.Scopes, config.Extensions = tokenServer(t, password), []string{scope}, []string{"logicalCluster=one"}
		return config
	}
	t.Run("OAUTHBEARER, renewed", func(t *testing.T) {
		t.Parallel()
		testRenewal(t, Config{Brokers: []string{broker.Addrs["BRIEF"]}, SASL: "oauthbearer", TokenFile: tokenFile(t, unsignedToken(t, "kafka", time.Hour))}, 1600*time.Millisecond)
	})
	for name, c := range map[string]struct {
		listener string
		config   Config
		refusal  string
	}{
		"TLS":                   {"TLS", Config{CAFile: server.cert}, ""},
		"TLS, unknown server":   {"TLS", Config{CAFile: stranger.cert}, "check --kafka-ca"},
		"TLS, system roots":     {"TLS", Config{TLS: true}, "check --kafka-ca"},
		"mutual":                {"MUTUAL", Config{CAFile: server.cert, CertFile: client.cert, KeyFile: client.key}, ""},
		"mutual, one file":      {"MUTUAL", Config{CAFile: server.cert, CertFile: client.both}, ""},
		"mutual, no identity":   {"MUTUAL", Config{CAFile: server.cert}, "--kafka-cert"},
		"mutual, unknown":       {"MUTUAL", Config{CAFile: server.cert, CertFile: stranger.both}, "--kafka-cert"},
		"PLAIN":                 {"LOGIN", login("PLAIN", password), ""},
		"PLAIN, wrong password": {"LOGIN", login("plain", wrong), "Authentication"},
		"SCRAM-SHA-256":         {"LOGIN", login("scram-sha-256", password), ""},
		"SCRAM-SHA-512":         {"LOGIN", login("scram-sha-512", password), ""},
		"SCRAM, wrong password": {"LOGIN", login("scram-sha-512", wrong), "Authentication"},
		"OAUTHBEARER":           {"LOGIN", oauth(password, "kafka"), ""},
		"OAUTHBEARER, secret":   {"LOGIN", oauth(wrong, "kafka"), "invalid_client"},
		"OAUTHBEARER, scope":    {"LOGIN", oauth(password, "other"), "insufficient_scope"},
		"OAUTHBEARER, file":     {"LOGIN", Config{CAFile: server.cert, SASL: "OAUTHBEARER", TokenFile: tokenFile(t, unsignedToken(t, "kafka", time.Hour))}, ""},
		"OAUTHBEARER, junk":     {"LOGIN", Config{CAFile: server.cert, SASL: "OAUTHBEARER", TokenFile: tokenFile(t, wrong)}, "refused the token"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.config.Brokers = []string{broker.Addrs[c.listener]}
			cluster, err := open(t, c.config)
			if c.refusal != "" {
				if err == nil || pipeline.IsTransient(err) || !strings.Contains(err.Error(), c.refusal) || strings.Contains(err.Error(), wrong) {
					t.Fatalf("got %v, want a lasting error with %q and no password", err, c.refusal)
				}
				return
			}
			must(t, err)
			must(t, cluster.Publisher().Write(t.Context(), []schemas.Event{textEvent(name)}))
			if stored := deliver(t, cluster, wrap); len(stored) != 1 || stored[0].Event.Text != name {
				t.Errorf("stored %+v", stored)
			}
		})
	}
}

func TestBadConfigNamesItsFlagAndNoSecret(t *testing.T) {
	const secret = "hush"
	for flag, config := range map[string]Config{
		"HOST:PORT":                 {TopicPrefix: "p", Brokers: []string{"kafka://user:" + secret + "@localhost:9092"}},
		"--topic-prefix":            {TopicPrefix: "a b"},
		"--kafka-compression":       {TopicPrefix: "p", Compression: "brotli"},
		"--kafka-max-message-bytes": {TopicPrefix: "p", MaxMessageBytes: 8},
		"--kafka-ca":                {TopicPrefix: "p", CAFile: os.DevNull},
		"--kafka-cert":              {TopicPrefix: "p", KeyFile: os.DevNull},
		"MERGEHOUSE_KAFKA_PASSWORD": {TopicPrefix: "p", SASL: "plain", User: "u"},
		"use plain":                 {TopicPrefix: "p", SASL: "gssapi", User: "u", Password: secret},
		"--kafka-token-file:":       {TopicPrefix: "p", SASL: "oauthbearer", TokenFile: secret},
		"needs either":              {TopicPrefix: "p", SASL: "oauthbearer", User: "u", Password: secret},
		"must be https":             {TopicPrefix: "p", SASL: "oauthbearer", User: "u", Password: secret, TokenURL: "http://login.example.com/token"},
		"no user or password":       {TopicPrefix: "p", SASL: "oauthbearer", User: "u", Password: secret, TokenURL: "https://u:" + secret + "@login.example.com"},
		"KEY=VALUE":                 {TopicPrefix: "p", SASL: "oauthbearer", TokenFile: os.DevNull, Extensions: []string{secret}},
		"need --kafka-sasl":         {TopicPrefix: "p", TokenFile: os.DevNull},
		"SCRAM forbids":             {TopicPrefix: "p", SASL: "scram-sha-256", User: "u", Password: secret + "\a"},
	} {
		if _, err := New(config, time.Second); err == nil || !strings.Contains(err.Error(), flag) || strings.Contains(err.Error(), secret) {
			t.Errorf("got %v, want an error with %q", err, flag)
		}
	}
}
