package gate

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"

	"github.com/redis/go-redis/v9"
)

// clusterTLS dials the nodes of a cluster. They may share the certificate of the URL's first host, or each have one
// for the address that it announces, or for another host that the URL names.
type clusterTLS struct {
	// config has the first host as its ServerName.
	config *tls.Config
	seeds  []string
}

// dial leaves all verification to crypto/tls. If the certificate is for another name, dial uses the refused
// certificate only to choose which known host to verify in a second handshake.
func (c clusterTLS) dial(ctx context.Context, network, addr string) (net.Conn, error) {
	conn, err := c.dialAs(ctx, network, addr, c.config.ServerName)
	mismatch, isMismatch := errors.AsType[x509.HostnameError](err)
	if !isMismatch {
		return conn, err
	}
	for _, known := range append([]string{addr}, c.seeds...) {
		host, _, _ := net.SplitHostPort(known)
		if mismatch.Certificate.VerifyHostname(host) == nil {
			return c.dialAs(ctx, network, addr, host)
		}
	}
	return nil, err
}

func (c clusterTLS) dialAs(ctx context.Context, network, addr, name string) (net.Conn, error) {
	config := c.config.Clone()
	config.ServerName = name
	dial := redis.NewDialer(&redis.Options{TLSConfig: config, DialTimeout: callTimeout})
	return dial(ctx, network, addr)
}
