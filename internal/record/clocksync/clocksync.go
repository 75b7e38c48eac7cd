// Package clocksync tells ranks on other hosts the time on collect's clock, over UDP.
//
// A request is 32 bytes: the token, 8 bytes of the asker's own, and 8 of room. The reply is the
// request with CLOCK_MONOTONIC_RAW in that room, in little-endian nanoseconds.
// The asking side is collector/preload/offset.c.
package clocksync

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Variable holds "TOKEN PORT ADDRESS[,ADDRESS] CLOCK" for the ranks.
const Variable = "WAITALL_CLOCK"

const (
	tokenSize     = 16
	packetSize    = 32
	mostAddresses = 16
)

// Server answers time requests until it is closed.
type Server struct {
	socket    *net.UDPConn
	token     string
	addresses []string
}

// Start listens on a free port of every IPv4 interface.
func Start() (*Server, error) {
	addresses, err := ownAddresses()
	if err != nil {
		return nil, err
	}
	socket, err := net.ListenUDP("udp4", nil)
	if err != nil {
		return nil, err
	}
	s := &Server{socket: socket, token: rand.Text()[:tokenSize], addresses: addresses}
	go s.serve()
	return s, nil
}

// Setting returns the environment entry that leads ranks to the server.
func (s *Server) Setting() string {
	port := s.socket.LocalAddr().(*net.UDPAddr).Port
	return fmt.Sprintf("%s=%s %d %s %s", Variable, s.token, port, strings.Join(s.addresses, ","), clockIdentity())
}

// Close stops the server.
func (s *Server) Close() { _ = s.socket.Close() }

func (s *Server) serve() {
	var packet [packetSize + 1]byte // one more, to notice a longer request
	for {
		size, asker, err := s.socket.ReadFromUDPAddrPort(packet[:])
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil || size != packetSize || subtle.ConstantTimeCompare(packet[:tokenSize], []byte(s.token)) == 0 {
			continue
		}
		binary.LittleEndian.PutUint64(packet[packetSize-8:], now())
		_, _ = s.socket.WriteToUDPAddrPort(packet[:packetSize], asker) // the rank asks again
	}
}

func now() uint64 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC_RAW, &t) // every Linux has this clock
	return uint64(t.Nano())
}

// ownAddresses returns the addresses by which other hosts may reach this one, or else loopback.
func ownAddresses() ([]string, error) {
	all, err := net.InterfaceAddrs()
	var addresses []string
	for _, address := range all {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			addresses = append(addresses, network.IP.String())
		}
	}
	if len(addresses) == 0 {
		return []string{"127.0.0.1"}, err
	}
	return addresses[:min(len(addresses), mostAddresses)], err
}

// clockIdentity names this process's monotonic clock as the collector does in a Process record.
func clockIdentity() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	host, _ := os.Hostname()
	namespace, _ := os.Readlink("/proc/self/ns/time")
	return cmp.Or(strings.TrimSpace(string(boot)), host) + " " + namespace
}
