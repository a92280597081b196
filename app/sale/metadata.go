package sale

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxMetadataBytes limits the size of metadata as compact JSON, which also limits its nesting.
const MaxMetadataBytes = 2048

// Metadata is the shop's own JSON object, kept compact and never interpreted. Empty stands for {}.
type Metadata string

// MarshalJSON writes the object as it was given.
func (m Metadata) MarshalJSON() ([]byte, error) {
	if m == "" {
		return []byte("{}"), nil
	}
	return []byte(m), nil
}

// UnmarshalJSON accepts an object within the size limit.
func (m *Metadata) UnmarshalJSON(data []byte) error {
	value := jsontext.Value(data).Clone()
	if err := value.Compact(); err != nil {
		return err
	}
	text := string(value)
	switch {
	case text == "{}" || text == "null":
		*m = ""
	case value.Kind() != '{':
		return errors.New("must be a JSON object")
	case len(text) > MaxMetadataBytes:
		return fmt.Errorf("must be at most %d bytes of JSON", MaxMetadataBytes)
	default:
		*m = Metadata(text)
	}
	return nil
}
