package broker

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testenv"
)

// brokenNode returns the URL of a server that closes every connection at once.
func brokenNode(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_ = conn.Close()
		}
	}()
	return "amqp://" + listener.Addr().String()
}

func TestSplitURLsLeavesACommaInAPasswordAlone(t *testing.T) {
	assert.Equal(t, []string{"amqp://u:a,b@one", "amqps://two"}, SplitURLs("amqp://u:a,b@one , amqps://two"))
}

func TestOpenFailsIfWaitingWouldNotHelp(t *testing.T) {
	t.Parallel()
	_, err := Open(t.Context(), configFor("not a URL", installation))
	assert.Error(t, err)
	_, err = Open(t.Context(), configFor(testenv.AMQPURL(t)+"-missing", installation))
	assert.ErrorContains(t, err, "vhost")
}

func TestBrokerOpensWhileRabbitMQIsDown(t *testing.T) {
	b := open(t, brokenNode(t), installation)
	assert.False(t, b.Connected())
	assert.ErrorIs(t, b.Publish(t.Context(), Message{}), ErrUnavailable)
}

func TestDialSkipsABrokenNode(t *testing.T) {
	t.Parallel()
	b := &Broker{config: configFor("", installation), urls: []string{brokenNode(t), testenv.AMQPURL(t)}}
	conn, err := b.dial(t.Context(), "test")
	require.NoError(t, err)
	conn.close()
	assert.EqualValues(t, 1, b.node.Load(), "the next dial begins with the node that worked")
}

func TestSecondInstallationGetsItsOwnQueues(t *testing.T) {
	first := newFixture(t)
	second := connect(t, first.url, "theirs")
	firstAgain := connect(t, first.url, installation)

	second.publishWork("theirs")
	firstAgain.publishWork("ours")

	assert.Equal(t, "ours", string(first.get("seckill.create").Body))
	assert.Equal(t, "theirs", string(first.get("seckill-theirs.create").Body))
}
