package doctor

import (
	"context"
	"net"

	amqp "github.com/rabbitmq/amqp091-go"
)

// checkRabbitMQ dials by itself, because the broker package would declare its queues.
func checkRabbitMQ(ctx context.Context, c *checklist, amqpURL, managementURL string) {
	account, err := amqp.ParseURI(amqpURL)
	if err != nil {
		c.addMalformed("SECKILL_AMQP_URL",
			"amqp://user:password@host:5672/vhost, with special characters percent-encoded")
		return
	}
	dial := func(network, addr string) (net.Conn, error) {
		socket, err := new(net.Dialer).DialContext(ctx, network, addr)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = socket.Close() }) // The AMQP library takes no context.
		}
		return socket, err
	}
	conn, err := amqp.DialConfig(amqpURL, amqp.Config{Locale: "en_US", Dial: dial})
	if err != nil {
		c.addUnreachable("SECKILL_AMQP_URL", err)
		return
	}
	version, _ := conn.Properties["version"].(string)
	_ = conn.Close()
	c.judgeVersion(rabbitMQProduct, version)

	if managementURL == "" {
		c.add(Unchecked, "management", "AMQP does not show policies, alarms or the clock",
			"Add --management-url, with the address of the management UI.")
		return
	}
	management{url: managementURL, account: account}.check(ctx, c)
}
