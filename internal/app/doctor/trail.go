package doctor

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"
)

// Trails is the part of CloudTrail that doctor reads.
type Trails interface {
	DescribeTrails(context.Context, *cloudtrail.DescribeTrailsInput, ...func(*cloudtrail.Options)) (*cloudtrail.DescribeTrailsOutput, error)
	GetTrailStatus(context.Context, *cloudtrail.GetTrailStatusInput, ...func(*cloudtrail.Options)) (*cloudtrail.GetTrailStatusOutput, error)
	GetEventSelectors(context.Context, *cloudtrail.GetEventSelectorsInput, ...func(*cloudtrail.Options)) (*cloudtrail.GetEventSelectorsOutput, error)
}

// Trail checks that some trail logs every region's management events. Others may be kept for other ends.
func Trail(client Trails) Check {
	return Check{"trail", func(ctx context.Context) []Result {
		list, err := client.DescribeTrails(ctx, &cloudtrail.DescribeTrailsInput{IncludeShadowTrails: aws.Bool(true)})
		if err != nil {
			return unread("the trails", "cloudtrail:DescribeTrails", err)
		}
		if len(list.TrailList) == 0 {
			return fault("Create a multi-region trail that logs read and write management events.", "There is no trail, so EventBridge gets no events.")
		}
		var all []Result
		for i := range list.TrailList {
			problems := examineTrail(ctx, client, &list.TrailList[i])
			if len(problems) == 0 {
				return pass("Trail %s logs reads and writes in every region.", aws.ToString(list.TrailList[i].Name))
			}
			all = append(all, problems...)
		}
		return all
	}}
}

func examineTrail(ctx context.Context, client Trails, trail *types.Trail) (problems []Result) {
	name, region := aws.ToString(trail.Name), aws.ToString(trail.HomeRegion)
	home := func(o *cloudtrail.Options) { o.Region = region }
	where := " --region " + region + " --name " + aws.ToString(trail.TrailARN)
	if !aws.ToBool(trail.IsMultiRegionTrail) || !aws.ToBool(trail.IncludeGlobalServiceEvents) {
		problems = fault("aws cloudtrail update-trail --is-multi-region-trail --include-global-service-events"+where,
			"Trail %s leaves out other regions, or global services such as IAM.", name)
	}
	switch status, err := client.GetTrailStatus(ctx, &cloudtrail.GetTrailStatusInput{Name: trail.TrailARN}, home); {
	case err != nil:
		problems = append(problems, unread("whether trail "+name+" is logging", "cloudtrail:GetTrailStatus", err)...)
	case !aws.ToBool(status.IsLogging):
		problems = append(problems, fault("aws cloudtrail start-logging"+where, "Trail %s is not logging.", name)...)
	case aws.ToString(status.LatestDeliveryError) != "":
		problems = append(problems, fault("Let CloudTrail write to bucket "+aws.ToString(trail.S3BucketName)+" and use its key.",
			"Trail %s cannot deliver its files: %s.", name, *status.LatestDeliveryError)...)
	}
	selectors, err := client.GetEventSelectors(ctx, &cloudtrail.GetEventSelectorsInput{TrailName: trail.TrailARN}, home)
	if err != nil {
		return append(problems, unread("what trail "+name+" logs", "cloudtrail:GetEventSelectors", err)...)
	}
	const fix = "Turn on both read and write management events in the trail's event selectors."
	if !logsManagement(selectors, types.ReadWriteTypeWriteOnly, "false") {
		problems = append(problems, fault(fix, "Trail %s logs no write management events, so no change is seen.", name)...)
	}
	if !logsManagement(selectors, types.ReadWriteTypeReadOnly, "true") {
		problems = append(problems, fault(fix, "Trail %s logs no read management events, so it does not show who assumed a role.", name)...)
	}
	return problems
}

// logsManagement takes one kind of event, as basic and as advanced selectors spell it.
func logsManagement(selectors *cloudtrail.GetEventSelectorsOutput, kind types.ReadWriteType, readOnly string) bool {
	for _, s := range selectors.EventSelectors {
		included := s.IncludeManagementEvents == nil || *s.IncludeManagementEvents
		if included && slices.Contains([]types.ReadWriteType{"", types.ReadWriteTypeAll, kind}, s.ReadWriteType) {
			return true
		}
	}
	for _, s := range selectors.AdvancedEventSelectors {
		equals := map[string][]string{"readOnly": {readOnly}}
		for i := range s.FieldSelectors {
			equals[aws.ToString(s.FieldSelectors[i].Field)] = s.FieldSelectors[i].Equals
		}
		if slices.Contains(equals["eventCategory"], "Management") && slices.Contains(equals["readOnly"], readOnly) {
			return true
		}
	}
	return false
}
