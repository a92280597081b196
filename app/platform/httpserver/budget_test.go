package httpserver

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// largeResponse is more than the kernel's buffers take, so a client that does not read blocks the write.
const largeResponse = 12 << 20

// startSized serves "/own/<n>" with n bytes built for the request, and "/shared" with one large payload.
func startSized(t *testing.T) (addr string) {
	sendPayload := func(w http.ResponseWriter, payload *Payload) {
		exchange := w.(*Exchange)
		if err := exchange.Hold(payload); err != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		exchange.SetBody(payload.Data)
	}
	shared := &Payload{Data: make([]byte, largeResponse)}

	mux := http.NewServeMux()
	mux.HandleFunc("/shared", func(w http.ResponseWriter, _ *http.Request) { sendPayload(w, shared) })
	mux.HandleFunc("/own/{size}", func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.PathValue("size"))
		sendPayload(w, &Payload{Data: make([]byte, size)})
	})
	return startServer(t, 100, mux)
}

// stall sends a request on a new connection, and leaves the body unread.
func stall(t *testing.T, addr, path string) *http.Response {
	socket := dial(t, addr)
	send(t, socket, get(path))
	response, err := http.ReadResponse(bufio.NewReader(socket), nil)
	require.NoError(t, err)
	return response
}

func own(size int) string { return "/own/" + strconv.Itoa(size) }

func TestSlowClientsOfLargeResponsesGiveWayToOthers(t *testing.T) {
	addr := startSized(t)
	slowest := dial(t, addr)
	send(t, slowest, get(own(largeResponse)))
	_, err := slowest.Read(make([]byte, 1)) // Its response has begun, so it is the oldest.
	require.NoError(t, err)
	for range maxSendingBytes / largeResponse {
		stall(t, addr, own(largeResponse))
	}
	assert.Equal(t, http.StatusOK, stall(t, addr, own(200<<10)).StatusCode, "an ordinary page")

	require.Eventually(t, func() bool {
		return stall(t, addr, own(largeResponse)).StatusCode == http.StatusOK
	}, time.Minute, slowAfter/4)
	// The test writes and does not read, since reading could finish the response before the connection is closed.
	require.Eventually(t, func() bool {
		_, err := slowest.Write([]byte("\n"))
		return errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
	}, time.Minute, 10*time.Millisecond, "the slowest client was not disconnected")
}

func TestASharedResponseCountsOnce(t *testing.T) {
	addr := startSized(t)
	var stalled []*http.Response
	for range 2 * maxSendingBytes / largeResponse {
		stalled = append(stalled, stall(t, addr, "/shared"))
	}
	for _, response := range stalled {
		size, err := io.Copy(io.Discard, response.Body)
		require.NoError(t, err)
		assert.EqualValues(t, largeResponse, size)
	}
}

func TestAResponseThatWasReadGivesItsMemoryBack(t *testing.T) {
	socket := dial(t, startSized(t))
	for range maxSendingBytes/largeResponse + 1 {
		status, _ := roundTrip(t, socket, get(own(largeResponse)))
		require.Equal(t, http.StatusOK, status)
	}
}

func TestAFullBudgetRefusesOnlyLargeResponses(t *testing.T) {
	memory, first := newBudget(), &conn{}
	half := make([]byte, maxSendingBytes/2)
	require.NoError(t, memory.startSending(first, &Payload{Data: half}))
	first.transfer.began = time.Now().Add(time.Hour) // It never counts as slow.
	assert.ErrorIs(t, memory.startSending(&conn{}, &Payload{Data: half}), ErrNoMemory)
	memory.finishSending(first)
	assert.Equal(t, maxSendingBytes, memory.free)

	memory.free = 0
	assert.NoError(t, memory.startSending(&conn{}, &Payload{Data: half[:SmallResponseBytes]}))

	release, err := memory.reserve(t.Context(), maxBuildingBytes)
	require.NoError(t, err)
	brief, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err = memory.reserve(brief, SmallResponseBytes+1)
	assert.ErrorIs(t, err, ErrNoMemory)
	_, err = memory.reserve(brief, SmallResponseBytes)
	assert.NoError(t, err)
	release()
	_, err = memory.reserve(t.Context(), maxBuildingBytes)
	assert.NoError(t, err)
}
