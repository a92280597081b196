package httpserver

import (
	"bufio"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStreamWakesOnRequestAndEndsWhenItsClientHangsUp(t *testing.T) {
	t.Parallel()
	streams, ended := make(chan *Stream, 1), make(chan struct{})
	addr := startServer(t, 10, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusOK)
		w.(*Exchange).Stream(func(stream *Stream) {
			defer close(ended)
			stream.WakeAfter(time.Hour)
			streams <- stream
			for stream.Wait() {
				stream.WakeAfter(time.Hour)
				assert.NoError(t, stream.Write([]byte("wo"), []byte("ken")))
			}
		})
	}))
	socket := dial(t, addr)
	send(t, socket, get("/"))
	response, err := http.ReadResponse(bufio.NewReader(socket), nil)
	require.NoError(t, err)
	assert.True(t, response.Close)

	stream := <-streams
	for range 2 {
		stream.Wake()
		text := make([]byte, len("woken"))
		_, err = io.ReadFull(response.Body, text)
		require.NoError(t, err)
		assert.Equal(t, "woken", string(text))
	}
	require.NoError(t, socket.Close())
	<-ended
}
