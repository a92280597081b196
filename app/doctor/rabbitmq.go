package doctor

import (
	"context"
	"net"

	amqp "github.com/rabbitmq/amqp091-go"
)

// examineRabbitMQ dials by itself, because the broker package would declare its queues.
func examineRabbitMQ(ctx context.Context, c *chart, amqpURL, managementURL string) {
	account, err := amqp.ParseURI(amqpURL)
	if err != nil {
		c.malformed("SECKILL_AMQP_URL", "amqp://user:password@host:5672/vhost, with special characters percent-encoded")
		return
	}
	conn, err := amqp.DialConfig(amqpURL, amqp.Config{Locale: "en_US", Dial: func(network, addr string) (net.Conn, error) {
		socket, err := new(net.Dialer).DialContext(ctx, network, addr)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = socket.Close() }) // the library takes no context
		}
		return socket, err
	}})
	if err != nil {
		c.unreachable("SECKILL_AMQP_URL", err)
		return
	}
	version, _ := conn.Properties["version"].(string)
	_ = conn.Close()
	c.judgeVersion(rabbitMQProduct, version)

	if managementURL == "" {
		c.note(Unchecked, "management", "AMQP does not tell of policies, alarms or the clock", "Add --management-url, with the address of the management UI.")
		return
	}
	management{url: managementURL, account: account}.examine(ctx, c)
}
