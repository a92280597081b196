package crowd

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startServer returns the URL of a server that responds with the status that the path names.
func startServer(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/"))
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestEachTaskRunsOnceAcrossSeveralURLs(t *testing.T) {
	url := startServer(t)
	s := &simulation{Rehearsal: Rehearsal{URLs: []string{url, url, url}, Connections: 6}}
	for _, count := range []int{0, 1, 3, 20} {
		runs := make([]int, count)
		tally, err := s.runTasks(t.Context(), count, func(conn *Conn, tally *Tally, i int) error {
			runs[i]++
			tally.Add(conn.Do(conn.Request(http.MethodGet, "/200", "token", "")))
			return nil
		})
		require.NoError(t, err)
		assert.Equal(t, slices.Repeat([]int{1}, count), runs)
		assert.Equal(t, count, tally.Counts()["200"])
	}
}

func TestSendSendsEachRequestOnce(t *testing.T) {
	target, err := NewTarget(startServer(t))
	require.NoError(t, err)
	accepted := target.Request(http.MethodPost, "/202", "token", "{}")
	refused := target.Request(http.MethodPost, "/409", "token", "{}")

	tally, err := Send(t.Context(), target, 4, slices.Repeat([][]byte{accepted, refused, refused}, 10))
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"202": 10, "409": 20}, tally.Counts())
}
