package grid

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
)

func fileOf(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestACredsFileLogsIn(t *testing.T) {
	identity := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		pair, err := create()
		check(t, err)
		public, err := pair.PublicKey()
		check(t, err)
		return pair, public
	}
	signed := func(claims jwt.Claims, by nkeys.KeyPair) string {
		token, err := claims.Encode(by)
		check(t, err)
		return token
	}
	operator, operatorKey := identity(nkeys.CreateOperator)
	account, accountKey := identity(nkeys.CreateAccount)
	_, systemKey := identity(nkeys.CreateAccount)
	user, userKey := identity(nkeys.CreateUser)
	claims, accounts := jwt.NewAccountClaims(accountKey), &server.MemAccResolver{}
	claims.Limits.JetStreamLimits = jwt.JetStreamLimits{MemoryStorage: -1, DiskStorage: -1, Streams: -1, Consumer: -1}
	check(t, errors.Join(accounts.Store(accountKey, signed(claims, operator)), accounts.Store(systemKey, signed(jwt.NewAccountClaims(systemKey), operator))))
	s := startServer(t, func(o *server.Options) {
		o.TrustedKeys, o.AccountResolver, o.SystemAccount, o.AuthTimeout = []string{operatorKey}, accounts, systemKey, 60
	})
	_, err := tryJoin(t, Config{URL: s.ClientURL()}, uuid.New())
	wantError(t, err, nil, "Authorization")
	_, err = tryJoin(t, Config{URL: s.ClientURL(), Credentials: "missing.creds"}, uuid.New())
	wantError(t, err, nil, "missing.creds")
	seed, err := user.Seed()
	check(t, err)
	creds, err := jwt.FormatUserConfig(signed(jwt.NewUserClaims(userKey), account), seed)
	check(t, err)
	for _, ending := range []string{"\n", "\r\n"} {
		n, err := tryJoin(t, Config{URL: s.ClientURL(), Credentials: fileOf(t, "host.creds", []byte(strings.ReplaceAll(string(creds), "\n", ending)))}, uuid.New())
		check(t, err)
		check(t, n.Claim(t.Context(), at(ending, len(ending), 0, 256)))
	}
}

func TestAClientCertificateLogsIn(t *testing.T) {
	// One certificate is the authority's, the server's and the client's.
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}, IsCA: true, BasicConstraintsValid: true}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	text, trusted := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), x509.NewCertPool()
	trusted.AppendCertsFromPEM(text)
	s := startServer(t, func(o *server.Options) {
		o.TLSTimeout, o.TLSConfig = 60, &tls.Config{
			Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trusted,
		}
	})
	config := Config{URL: "tls://" + s.Addr().String(), CA: fileOf(t, "ca.pem", text)}
	if _, err = tryJoin(t, config, uuid.New()); err == nil {
		t.Error("it was let in with no certificate")
	}
	config.Certificate = config.CA
	config.Key = fileOf(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	_, err = tryJoin(t, config, uuid.New())
	check(t, err)
}
