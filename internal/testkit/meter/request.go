package meter

import (
	"net/http"

	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// A Request is a class of calls that have one price.
type Request int

// The classes. Free is for those that cost nothing, and for SQS, whose messages are counted as they are read.
const (
	Free Request = iota
	S3Read
	S3ListOrWrite
	KMS
	Secret
)

func requestOf(call standin.Call) Request {
	switch {
	case call.Service == "kms":
		return KMS
	case call.Service == "secretsmanager":
		return Secret
	case call.Service != "s3":
		return Free
	case call.Operation == "GetObject" || call.Request.Method == http.MethodHead:
		return S3Read
	}
	return S3ListOrWrite
}
