package catalog

import (
	"strings"
	"testing"
)

// classExamples holds calls that the written rows decide, and neighbours that they must leave alone.
var classExamples = map[Class]string{
	Change: `
		kinesis:AddTagsToStream rds:StopDBCluster iot:CreateJob entityresolution:AddPolicyStatement backup:CancelLegalHold
		emr-serverless:StopApplication servicecatalog:ExecuteProvisionedProductPlan redshift:CancelResize
		sso-directory:CreateBearerToken cognito-sync:SetCognitoEvents signin:PasswordUpdated kms:DeleteKey
		dynamodb:DeleteBackup dynamodb:UpdateContinuousBackups ec2:CreateSnapshot fsx:CreateBackup kms:CreateGrant
		cognito-idp:AdminDeleteUser ses:CreateContactList iotevents:CreateDetectorModel guardduty:DeleteDetector
		rds:FailoverGlobalCluster s3:PutBucketTagging aiops:CreateInvestigationGroup sagemaker:CreateCluster`,
	Operation: `
		athena:StartQueryExecution ec2:RebootInstances s3:PutObject kms:Encrypt glue:CreatePartition logs:CreateLogStream
		sagemaker:CreateTrainingJob cloudformation:CreateChangeSet cloudsearch:IndexDocuments profile:CreateProfile
		notifications-contacts:SendActivationCode serverlessrepo:CreateCloudFormationChangeSet s3:PutObjectVersionTagging
		signin:ConsoleLogin ssm:StartSession rds-data:ExecuteSql batch:SubmitJob sns:Publish ecr:PutImage kms:Decrypt
		ssm:UpdateInstanceInformation support:AddCommunicationToCase secretsmanager:RotationFailed
		ses:PutSuppressedDestination dsql:DbConnectAdmin geo:BatchUpdateDevicePosition sagemaker:CreateTrialComponent
		deadline:UpdateWorkerSchedule securityhub:CreateTicketV2 braket:CreateQuantumTask access-analyzer:CreateAccessPreview
		lightsail:ResetDistributionCache dynamodb:CreateBackup connect:CreateParticipant mechanicalturk:CreateHIT
		ssm:OpenDataChannel acm-pca:GenerateOCSPResponse`,
}

func TestClassesInEveryPartition(t *testing.T) {
	shown := map[string]bool{}
	for want, examples := range classExamples {
		for example := range strings.FieldsSeq(examples) {
			service, name, _ := strings.Cut(example, ":")
			// GovCloud logs under the commercial domain. China uses both.
			for _, domain := range []string{".amazonaws.com", ".amazonaws.com.cn"} {
				got := Lookup(service+domain, name)
				if got.Class != want {
					t.Errorf("%s%s %s has class %d, want %d: %s", service, domain, name, got.Class, want, got.Reason)
				}
				shown[got.Reason] = true
			}
		}
	}
	for _, r := range builtin() {
		if (r.sort == classRule || r.sort == familyRule) && !shown[r.reason] {
			t.Errorf("no example shows that %s", r.reason)
		}
	}
}

// Each name ends as those of some family of operations do, so only its verb can make it a change.
func TestANewCallIsAChangeUnlessItsVerbNeverConfigures(t *testing.T) {
	changes := map[string]Call{"Frob": {}} // one for each verb
	for c := range All() {
		if c.Class == Change {
			changes[c.Verb] = c
		}
	}
	for verb, known := range changes {
		if got := Lookup("new.amazonaws.com", verb+"WidgetJob"); got.Class != Change {
			t.Errorf("%s is no change, though %s:%s is: %s", got.Name, known.Prefix, known.Name, got.Reason)
		}
	}
	for _, verb := range operatingVerbs {
		if got := Lookup("new.amazonaws.com", verb+"Widget"); got.Class != Operation {
			t.Errorf("no family has the verb %s", verb)
		}
	}
}
