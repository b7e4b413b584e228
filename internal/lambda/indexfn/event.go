package indexfn

import (
	"errors"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

var errNotS3 = errors.New("it is not an S3 event: send the bucket's notifications, or its EventBridge events, straight to the queue")

// object is one version of an S3 object. The version is empty in a bucket that keeps none.
type object struct {
	location, version string
	// literal is the location with the key as it was sent, where that may be the true one.
	literal string
	// polled means that the polling job asks for whatever version is current.
	polled bool
}

// written gives the objects that a message says were created. S3's other events give none.
func written(body string) ([]object, error) {
	if !gjson.Valid(body) {
		return nil, errNotS3
	}
	message := gjson.Parse(body)
	if location := message.Get("driftledger.state").Str; location != "" {
		return []object{{location: location, polled: true}}, nil
	}
	if message.Get("Event").Str == "s3:TestEvent" {
		return nil, nil
	}
	if message.Get("source").Str == "aws.s3" {
		if message.Get("detail-type").Str != "Object Created" {
			return nil, nil
		}
		o, err := objectIn(message.Get("detail"), "object.version-id")
		if err != nil {
			return nil, err
		}
		return []object{o}, nil
	}
	records := message.Get("Records").Array()
	if len(records) == 0 {
		return nil, errNotS3
	}
	var objects []object
	for _, record := range records {
		if record.Get("eventSource").Str != "aws:s3" {
			return nil, errNotS3
		}
		if !strings.Contains(record.Get("eventName").Str, "ObjectCreated:") {
			continue
		}
		o, err := objectIn(record.Get("s3"), "object.versionId")
		if err != nil {
			return nil, err
		}
		o.literal = "" // a notification's key is always encoded
		objects = append(objects, o)
	}
	return objects, nil
}

func objectIn(detail gjson.Result, versionPath string) (object, error) {
	bucket, key := detail.Get("bucket.name").Str, detail.Get("object.key").Str
	if bucket == "" || key == "" {
		return object{}, errors.New("the S3 event names no object")
	}
	o := object{location: "s3://" + bucket + "/" + key, version: detail.Get(versionPath).Str}
	if decoded, err := url.QueryUnescape(key); err == nil && decoded != key {
		o.location, o.literal = "s3://"+bucket+"/"+decoded, o.location
	}
	return o, nil
}
