package plan_test

import (
	"testing"

	"libretto/internal/plan"
)

func TestSecretPartsAndComputedArtifacts(t *testing.T) {
	template := check(t, `tosca_definitions_version: tosca_2_0
artifact_types: {Image: {}}
data_types:
  Login:
    properties:
      user: {type: string}
      realm: {type: string, default: staff}
      words: {type: list, entry_schema: string}
node_types:
  App:
    properties:
      login: {type: Login}
      file: {type: string}
service_template:
  inputs:
    image: {type: string, default: "web:1"}
    password: {type: string, default: swordfish}
  node_templates:
    app:
      type: App
      artifacts:
        image: {type: Image, file: {$get_input: image}}
      properties:
        login: {user: {$get_input: image}, words: [plain, $concat: [x, $get_input: password]]}
        file: {$get_artifact: [SELF, image]}`)
	request := plan.Request{Template: template, Secret: func(path []string) bool { return path[0] == "password" }}
	before := mustPlan(t, request)
	app := before.Node("app")
	wantText(t, app.Properties["login"].(plan.Secret).Parts(), "map[realm:staff user:web:1 words:[plain (secret)]]")
	wantText(t, []any{app.Artifacts["image"], app.Properties["file"]}, "[web:1 web:1]")

	request.Inputs = map[string]any{"image": "web:2"}
	wantText(t, plan.Diff(before, mustPlan(t, request)).Changed[0].Values, "[{file web:1 web:2} {file of image web:1 web:2} {login (secret) (secret)}]")
}
