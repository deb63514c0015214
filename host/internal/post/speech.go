package post

import (
	"fmt"

	"github.com/heartland-sim/heartland/host/play"
)

// maxSpeechBytes keeps one person's burst of lines well under what a listener may fall behind.
const maxSpeechBytes = 1024

// CheckSpeech is the Check of a syntax whose field "text" goes to other people.
func CheckSpeech(args play.Args) error {
	if len(args["text"]) > maxSpeechBytes {
		return fmt.Errorf("a message is at most %d bytes, and that one was not sent", maxSpeechBytes)
	}
	return nil
}
