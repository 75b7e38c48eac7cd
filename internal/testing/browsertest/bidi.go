package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// patience bounds each step. It is long, since a loaded machine must not fail a test.
const patience = 90 * time.Second

type object = map[string]any

// session speaks WebDriver BiDi, one command at a time.
type session struct {
	socket *websocket.Conn
	sent   int
	// onEvent is given the events that come before a reply.
	onEvent func(parameters json.RawMessage)
}

func dial(address string, onEvent func(json.RawMessage)) (*session, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	socket, _, err := websocket.Dial(ctx, address, nil)
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(-1)
	return &session{socket: socket, onEvent: onEvent}, nil
}

// call sends a command and waits for its result, which may be nil.
func (s *session) call(method string, parameters object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s.sent++
	if err := wsjson.Write(ctx, s.socket, object{"id": s.sent, "method": method, "params": parameters}); err != nil {
		return lostError{err}
	}
	for {
		var reply struct {
			Type, Error, Message string
			Params, Result       json.RawMessage
		}
		switch err := wsjson.Read(ctx, s.socket, &reply); {
		case err != nil:
			return lostError{err}
		case reply.Type == "event":
			s.onEvent(reply.Params)
		case reply.Type == "error":
			return fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(reply.Result, result)
		}
	}
}

// lostError ends a session: the browser has died or hangs.
type lostError struct{ error }
