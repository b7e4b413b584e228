package store_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func TestATableIsDeletedDespiteALostReply(t *testing.T) {
	cloud := storetest.Cloud(t)
	lossy := cloud.Through(t, standin.On(standin.First(1, standin.LoseReply), "DeleteTable"))
	var table string
	t.Run("use", func(t *testing.T) { table = storetest.Table(t, lossy) })
	if _, err := dynamodb.NewFromConfig(cloud.Config()).DescribeTable(t.Context(), &dynamodb.DescribeTableInput{TableName: &table}); err == nil {
		t.Error("the table outlived its test")
	}
}
