package slack

import (
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/view/message"
)

// MERGE: the old names that app/doctor uses.
type (
	Message = message.Message
	Line    = message.Line
	Error   = notify.Error
)

// MERGE: the old names that app/doctor uses.
const (
	BadToken   = notify.BadToken
	BadChannel = notify.BadChannel
)

// MERGE: the old name that app/doctor uses.
var FaultOf = notify.FaultOf
