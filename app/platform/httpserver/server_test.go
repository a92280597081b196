package httpserver

import (
	"bufio"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/valyala/fasthttp"
)

const (
	requestTimeout = 3 * time.Second
	maxUploadBytes = 2 * MaxBodyBytes
)

// faultBody is what the tests' server sends for a fault.
func faultBody(fault Fault) string { return "fault " + strconv.Itoa(int(fault)) }

// startServer serves a handler on the loopback interface, and returns the address.
func startServer(t testing.TB, connections int, handler http.Handler, adjust ...func(*fasthttp.Server)) string {
	listener, err := Listen(t.Context(), "127.0.0.1:0", connections)
	require.NoError(t, err)
	transport := newTransport(Config{
		Handler:        handler,
		RequestTimeout: requestTimeout,
		Upload: &Upload{
			Path:     "/upload",
			MaxBytes: maxUploadBytes,
			Allows:   func(authorization string) bool { return authorization == "key" },
		},
		DescribeFault: func(fault Fault) (string, []byte) { return "text/plain", []byte(faultBody(fault)) },
		Log:           slog.New(slog.DiscardHandler),
	})
	for _, change := range adjust {
		change(transport)
	}
	go func() { _ = transport.Serve(listener) }() // This ends when the listener is closed.
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

func dial(t testing.TB, addr string) net.Conn {
	socket, err := net.Dial("tcp", addr)
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	require.NoError(t, socket.SetDeadline(time.Now().Add(time.Minute)))
	return socket
}

func send(t *testing.T, socket net.Conn, text string) {
	_, err := io.WriteString(socket, text)
	require.NoError(t, err)
}

func receive(t *testing.T, from io.Reader, method string) (*http.Response, string) {
	response, err := http.ReadResponse(bufio.NewReader(from), &http.Request{Method: method})
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response, string(body)
}

func roundTrip(t *testing.T, socket net.Conn, request string) (status int, body string) {
	send(t, socket, request)
	response, body := receive(t, socket, http.MethodGet)
	return response.StatusCode, body
}

func TestOnlyARequestThatWasBegunIsToldOfItsTimeout(t *testing.T) {
	t.Parallel()
	addr := startServer(t, 100, http.HandlerFunc(mirror), func(s *fasthttp.Server) {
		s.ReadTimeout, s.IdleTimeout = time.Second, time.Second
	})
	var begun []net.Conn
	unfinished := []string{"G", "GET / HTTP/1.1\r\nHo", post("a", "Content-Length: 2"), post("2\r\na", chunked)}
	for _, part := range unfinished {
		socket := dial(t, addr)
		send(t, socket, part)
		begun = append(begun, socket)
	}
	unused, idle := dial(t, addr), dial(t, addr)
	roundTrip(t, idle, get("/"))

	for _, socket := range []net.Conn{unused, idle} {
		sent, err := io.ReadAll(socket)
		require.NoError(t, err)
		assert.Empty(t, string(sent))
	}
	for _, socket := range begun {
		response, body := receive(t, socket, http.MethodGet)
		assert.Equal(t, http.StatusRequestTimeout, response.StatusCode)
		assert.Equal(t, faultBody(TimedOut), body)
		assert.True(t, response.Close)
	}
}

func TestIdleConnectionsOutlastThoseOfGooglesLoadBalancers(t *testing.T) {
	assert.Greater(t, newTransport(Config{Log: slog.Default()}).IdleTimeout, 600*time.Second)
}

func TestHeadersAreTakenUpToTheStatedLimits(t *testing.T) {
	t.Parallel()
	addr := startServer(t, 100, http.HandlerFunc(mirror))
	ofSize := func(size int) string { return get("/", "A: "+strings.Repeat("a", size-len(get("/", "A: ")))) }
	lines := func(count int) []string { return slices.Repeat([]string{"A: a"}, count-1) } // Host is one more.
	for _, request := range []string{ofSize(32 << 10), get("/", lines(200)...)} {
		assert.Equal(t, http.StatusOK, outcomeOf(t, addr, request).Status)
	}
	for request, fault := range map[string]Fault{
		ofSize(32<<10 + 1):                     HeadersTooLarge,
		get("/" + strings.Repeat("a", 40_000)): HeadersTooLarge,
		get("/", lines(201)...):                TooManyHeaders,
		// These are refused without a wait for the body, in which their headers would hold memory.
		post("", append(lines(4000), "Content-Length: 9", "Expect: 100-continue")...): TooManyHeaders,
		post("", append(lines(4000), chunked)...):                                     TooManyHeaders,
	} {
		status, body := roundTrip(t, dial(t, addr), request)
		assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, status)
		assert.Equal(t, faultBody(fault), body)
	}
}

func TestOnlyAnAllowedUploadMayHaveALargeBody(t *testing.T) {
	t.Parallel()
	addr := startServer(t, 100, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for _, c := range []struct {
		methodAndTarget, authorization string
		size, want                     int
	}{
		{"POST /", "", MaxBodyBytes, http.StatusOK},
		{"POST /", "key", MaxBodyBytes + 1, http.StatusRequestEntityTooLarge},
		{"POST /upload", "key", maxUploadBytes, http.StatusOK},
		{"POST /%75pload?a", "key", maxUploadBytes, http.StatusOK},
		{"POST /upload", "key", maxUploadBytes + 1, http.StatusRequestEntityTooLarge},
		{"POST /upload", "wrong", MaxBodyBytes + 1, http.StatusRequestEntityTooLarge},
		{"PUT /upload", "key", MaxBodyBytes + 1, http.StatusRequestEntityTooLarge},
	} {
		request := post(strings.Repeat("a", c.size),
			"Authorization: "+c.authorization, "Content-Length: "+strconv.Itoa(c.size))
		status, _ := roundTrip(t, dial(t, addr), strings.Replace(request, "POST /", c.methodAndTarget, 1))
		assert.Equal(t, c.want, status, c)
	}
}

func TestPipelinedRequestsGetTheirResponsesInOrder(t *testing.T) {
	t.Parallel()
	socket := dial(t, startServer(t, 100, http.HandlerFunc(mirror)))
	var paths []string
	var requests strings.Builder
	for size := range 100 {
		paths = append(paths, "/"+strings.Repeat("a", size))
		requests.WriteString(get(paths[size], "A: "+strings.Repeat("a", 7*size)))
	}
	send(t, socket, requests.String())
	reader := bufio.NewReader(socket)
	for _, path := range paths {
		_, body := receive(t, reader, http.MethodGet)
		require.Contains(t, body, `"Path":"`+path+`"`)
	}
}

func TestARequestsContextHasTheRequestTimeout(t *testing.T) {
	t.Parallel()
	deadlines := make(chan time.Time, 1)
	addr := startServer(t, 100, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		deadline, _ := r.Context().Deadline()
		deadlines <- deadline
	}))
	earliest := time.Now().Add(requestTimeout - deadlineSharedFor)
	roundTrip(t, dial(t, addr), get("/"))
	assert.WithinRange(t, <-deadlines, earliest, time.Now().Add(requestTimeout))
}

func TestAConnectionThatWakesIsNotEvictedBeforeIdleOnes(t *testing.T) {
	t.Parallel()
	entered, release := make(chan struct{}), make(chan struct{})
	addr := startServer(t, 2, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			close(entered)
			<-release
		}
	}))
	oldest, idle := dial(t, addr), dial(t, addr)
	roundTrip(t, oldest, get("/"))
	roundTrip(t, idle, get("/"))
	send(t, oldest, get("/slow"))
	<-entered
	roundTrip(t, dial(t, addr), get("/"))
	close(release)

	response, _ := receive(t, oldest, http.MethodGet)
	assert.Equal(t, http.StatusOK, response.StatusCode)
	_, err := idle.Read(make([]byte, 1))
	assert.ErrorIs(t, err, io.EOF)
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // A sync.Pool is emptied by the second collection.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// It reads the size of the heap, so it is not parallel. The sizes include the client's end of each connection.
func TestConnectionsHoldLittleMemory(t *testing.T) {
	const connections = 200
	entered, large := make(chan struct{}), make([]byte, 100<<10)
	addr := startServer(t, connections, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			entered <- struct{}{}
			<-t.Context().Done()
		}
		_, _ = w.Write(large)
	}))
	before := liveHeap()
	sockets := make([]net.Conn, connections)
	for i := range sockets {
		sockets[i] = dial(t, addr)
		roundTrip(t, sockets[i], get("/", "Cookie: a="+strings.Repeat("a", 7000)))
	}
	assert.Less(t, (liveHeap()-before)/connections, int64(8<<10), "idle, after a large request and response")
	for _, socket := range sockets {
		send(t, socket, typicalPost)
		<-entered
	}
	assert.Less(t, (liveHeap()-before)/connections, int64(12<<10), "busy")
}

var typicalPost = "POST /v1/sales/sale_1/orders HTTP/1.1\r\nHost: shop.example\r\nUser-Agent: Mozilla/5.0\r\n" +
	"Accept-Encoding: gzip\r\nAuthorization: Bearer " + strings.Repeat("x", 150) + "\r\n" +
	"Content-Type: application/json\r\nContent-Length: 2\r\n\r\n{}"
