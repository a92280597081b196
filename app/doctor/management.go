package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const minDiskFreeLimit = 1e9

var (
	ownQueue = regexp.MustCompile(`^seckill(-\w+)?\.(create|timeout|parked|delay\.\d+s)$`)
	// droppingKeys are the keys of a policy that can lose messages. A policy's limit applies if the queue has none or
	// a higher one, and its overflow always applies. Dead-letter keys are harmless, because the queue's own win.
	droppingKeys = []string{"message-ttl", "expires", "delivery-limit", "max-length", "max-length-bytes", "overflow"}

	// managementClient follows no redirect, because that could send the password elsewhere.
	managementClient = &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
)

// management is the API behind RabbitMQ's management UI.
type management struct {
	url     string
	account amqp.URI
}

func (m management) check(ctx context.Context, c *checklist) {
	if _, err := m.get(ctx, "whoami", &struct{}{}); err != nil {
		c.add(Unchecked, "management", withoutAddress(err),
			"See that --management-url is right, and that the user of SECKILL_AMQP_URL has the tag `monitoring`.")
		return
	}
	m.checkQueues(ctx, c)
	m.checkNodes(ctx, c)
	c.clock = readClock(time.Second, func() (time.Time, error) {
		header, err := m.get(ctx, "whoami", &struct{}{})
		if err != nil {
			return time.Time{}, err
		}
		return http.ParseTime(header.Get("Date"))
	})
	if c.clock != nil { // The server updates its Date header only once a second.
		c.clock.offset += time.Second / 2
		c.clock.margin += time.Second / 2
	}
}

func (m management) checkQueues(ctx context.Context, c *checklist) {
	var queues []struct {
		Name string `json:"name"`
		// Policy merges the policy with the operator policy. It is an object, or in some releases an empty list.
		Policy any `json:"effective_policy_definition"`
	}
	if _, err := m.get(ctx, "queues/"+url.PathEscape(m.account.Vhost), &queues); err != nil {
		c.add(Unchecked, "policies", withoutAddress(err),
			"See in the UI that no policy sets "+strings.Join(droppingKeys, ", ")+" on seckill's queues.")
		return
	}
	var ownQueues int
	var dropping []string
	for _, queue := range queues {
		if !ownQueue.MatchString(queue.Name) {
			continue
		}
		ownQueues++
		policy, _ := queue.Policy.(map[string]any)
		for _, key := range droppingKeysIn(policy) {
			dropping = append(dropping, key+" on "+queue.Name)
		}
	}
	if ownQueues == 0 {
		c.add(Unchecked, "policies", "seckill has no queues here yet", "Check again once seckill serve has run.")
		return
	}
	found := cmp.Or(strings.Join(dropping, ", "), "none drops messages")
	c.expect(len(dropping) == 0, Danger, "policies", found,
		"Narrow the pattern of the policy or operator policy so that it leaves out seckill's queues: "+
			"it can drop or refuse their messages.")
}

// droppingKeysIn allows the overflow reject-publish, the only one with which a quorum queue dead-letters safely.
func droppingKeysIn(policy map[string]any) []string {
	var found []string
	for _, key := range droppingKeys {
		value, isSet := policy[key]
		isSafe := key == "overflow" && value == amqp.QueueOverflowRejectPublish
		if isSet && !isSafe {
			found = append(found, key)
		}
	}
	return found
}

func (m management) checkNodes(ctx context.Context, c *checklist) {
	var nodes []struct {
		Name          string `json:"name"`
		MemoryAlarm   bool   `json:"mem_alarm"`
		DiskAlarm     bool   `json:"disk_free_alarm"`
		DiskFreeLimit *int64 `json:"disk_free_limit"`
	}
	if _, err := m.get(ctx, "nodes", &nodes); err != nil {
		c.add(Unchecked, "nodes", withoutAddress(err), "Give the user of SECKILL_AMQP_URL the tag `monitoring`.")
		return
	}
	for _, node := range nodes {
		if node.DiskFreeLimit == nil {
			c.add(Unchecked, "nodes", node.Name+" reports no figures",
				"Ask again if it has just started. Otherwise see that it runs, with its metrics collector on.")
			continue
		}
		alarms := fmt.Sprintf("memory %t, disk %t on %s", node.MemoryAlarm, node.DiskAlarm, node.Name)
		c.expect(!node.MemoryAlarm && !node.DiskAlarm, Warning, "alarms", alarms,
			"Free memory or disk on that node: publishers are blocked, so orders go straight to MySQL.")
		limit := fmt.Sprintf("%d MB on %s", *node.DiskFreeLimit/1e6, node.Name)
		c.expect(*node.DiskFreeLimit >= minDiskFreeLimit, Warning, "disk_free_limit", limit,
			"Set `disk_free_limit.absolute = 2GB`: quorum queues can fill the disk before the alarm stops publishers.")
	}
}

func (m management) get(ctx context.Context, path string, into any) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(m.url, "/")+"/api/"+path, nil)
	if err != nil {
		return nil, errors.New("the management URL is not valid")
	}
	request.SetBasicAuth(m.account.Username, m.account.Password)
	response, err := managementClient.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // The outer error quotes the URL.
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the management API responds with %d", response.StatusCode)
	}
	return response.Header, json.NewDecoder(response.Body).Decode(into)
}
