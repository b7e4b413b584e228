package dynamo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/expression"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/store"
)

const (
	writesPerBatch     = 25
	largestTransaction = 4 << 20
)

// request is a write in DynamoDB's terms: a Put or a Delete.
type request struct {
	types.TransactWriteItem
	size int
}

func (s *Store) prepare(w *store.Write) (r request, err error) {
	var when expression.Expression
	if w.If != store.Always {
		when, err = expression.NewBuilder().WithCondition(condition(w)).Build()
		if err != nil {
			return r, err
		}
	}
	test, names, values := when.Condition(), when.Names(), when.Values()
	if w.Delete {
		r.Delete = &types.Delete{
			TableName: &s.table, Key: keyAttributes(w.Key),
			ConditionExpression: test, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
		}
		return r, nil
	}
	r.Put = &types.Put{TableName: &s.table, ConditionExpression: test, ExpressionAttributeNames: names, ExpressionAttributeValues: values}
	r.Put.Item, r.size, err = marshal(&w.Item)
	return r, err
}

// condition is a conditional write's test of the stored version.
func condition(w *store.Write) expression.ConditionBuilder {
	stored := expression.Name(versionAttribute)
	switch {
	case w.Version == 1:
		return stored.AttributeNotExists()
	case w.If == store.IfNext:
		return stored.Equal(expression.Value(w.Version - 1))
	default:
		return stored.AttributeNotExists().Or(stored.LessThan(expression.Value(w.Version)))
	}
}

// prepareAll finds any write that DynamoDB would refuse before one is made.
func (s *Store) prepareAll(writes []store.Write, check func([]store.Write) error) (requests []request, err error) {
	if err := check(writes); err != nil {
		return nil, err
	}
	requests = make([]request, len(writes))
	for i := range writes {
		requests[i], err = s.prepare(&writes[i])
		if err != nil {
			return nil, err
		}
	}
	return requests, nil
}

// Put implements store.Store. Only writes with no condition can share a request.
func (s *Store) Put(ctx context.Context, writes ...store.Write) ([]store.Key, error) {
	requests, err := s.prepareAll(writes, store.CheckPut)
	if err != nil || len(requests) == 0 {
		return nil, s.wrap("write", err)
	}
	if err := s.raiseFormat(ctx); err != nil {
		return nil, s.wrap("write", err)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	conflicted := make([]bool, len(writes))
	var plain []types.WriteRequest
	for i, r := range requests {
		switch {
		case writes[i].If != store.Always:
			group.Go(func() error {
				err := s.writeOne(ctx, r)
				conflicted[i] = errors.Is(err, store.ErrConflict)
				if conflicted[i] {
					return nil
				}
				return err
			})
		case r.Delete != nil:
			plain = append(plain, types.WriteRequest{DeleteRequest: &types.DeleteRequest{Key: r.Delete.Key}})
		default:
			plain = append(plain, types.WriteRequest{PutRequest: &types.PutRequest{Item: r.Put.Item}})
		}
	}
	for batch := range slices.Chunk(plain, writesPerBatch) {
		group.Go(func() error { return s.writeBatch(ctx, batch) })
	}
	if err := group.Wait(); err != nil {
		return nil, s.wrap("write", err)
	}
	var conflicts []store.Key
	for i := range writes {
		if conflicted[i] {
			conflicts = append(conflicts, writes[i].Key)
		}
	}
	return conflicts, nil
}

// Commit implements store.Store.
func (s *Store) Commit(ctx context.Context, writes ...store.Write) error {
	requests, err := s.prepareAll(writes, store.CheckCommit)
	if err != nil || len(requests) == 0 {
		return s.wrap("write", err)
	}
	if err := s.raiseFormat(ctx); err != nil {
		return s.wrap("write", err)
	}
	if len(requests) == 1 { // a transaction would cost double
		return s.wrap("write", s.writeOne(ctx, requests[0]))
	}
	return s.wrap("write", s.transact(ctx, requests))
}

func (s *Store) transact(ctx context.Context, requests []request) error {
	items, size := make([]types.TransactWriteItem, len(requests)), 0
	for i, r := range requests {
		items[i] = r.TransactWriteItem
		size += r.size
	}
	if size > largestTransaction {
		return fmt.Errorf("a commit of %d KB is more than the %d KB that DynamoDB takes", size>>10, largestTransaction>>10)
	}
	_, err := s.client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: items})
	return asConflict(err)
}

func (s *Store) writeOne(ctx context.Context, r request) (err error) {
	if d := r.Delete; d != nil {
		_, err = s.client.DeleteItem(ctx, &dynamodb.DeleteItemInput{
			TableName: d.TableName, Key: d.Key, ConditionExpression: d.ConditionExpression,
			ExpressionAttributeNames: d.ExpressionAttributeNames, ExpressionAttributeValues: d.ExpressionAttributeValues,
		})
	} else {
		p := r.Put
		_, err = s.client.PutItem(ctx, &dynamodb.PutItemInput{
			TableName: p.TableName, Item: p.Item, ConditionExpression: p.ConditionExpression,
			ExpressionAttributeNames: p.ExpressionAttributeNames, ExpressionAttributeValues: p.ExpressionAttributeValues,
		})
	}
	return asConflict(err)
}

func asConflict(err error) error {
	if conditionFailed(err) {
		return store.ErrConflict
	}
	return err
}

func (s *Store) writeBatch(ctx context.Context, batch []types.WriteRequest) error {
	return drain(ctx, batch, func(batch []types.WriteRequest) (left []types.WriteRequest, err error) {
		out, err := s.client.BatchWriteItem(ctx, &dynamodb.BatchWriteItemInput{
			RequestItems: map[string][]types.WriteRequest{s.table: batch},
		})
		if err != nil {
			return nil, err
		}
		for _, unprocessed := range out.UnprocessedItems {
			left = append(left, unprocessed...)
		}
		return left, nil
	})
}
