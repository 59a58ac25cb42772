// Package source loads an addon's definition and the chart or manifests that it points to.
package source
