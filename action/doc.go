// Package action has no code. Its tests run the steps of action.yml, whose scripts lie here.
package action
