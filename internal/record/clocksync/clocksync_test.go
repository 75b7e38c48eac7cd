package clocksync

import (
	"encoding/binary"
	"net"
	"strings"
	"testing"
	"time"
)

func TestOnlyAWellFormedRequestIsAnswered(t *testing.T) {
	server, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	fields := strings.Fields(strings.TrimPrefix(server.Setting(), Variable+"="))
	client, err := net.Dial("udp4", "127.0.0.1:"+fields[1])
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = client.Close() }()
	token, before := fields[0], now()
	for _, request := range []string{
		token + "short", token + "too long.........", "not the token...stranger........", token + "the rank........",
	} {
		if _, err := client.Write([]byte(request)); err != nil {
			t.Fatal(err)
		}
	}
	_ = client.SetReadDeadline(time.Now().Add(time.Minute))
	reply := make([]byte, 100)
	size, err := client.Read(reply)
	if err != nil || size != 32 || string(reply[:24]) != token+"the rank" {
		t.Fatalf("the first reply is %q, %v", reply[:size], err)
	}
	if told, after := binary.LittleEndian.Uint64(reply[24:]), now(); told < before || told > after {
		t.Errorf("the time is %d, want %d to %d", told, before, after)
	}
}
