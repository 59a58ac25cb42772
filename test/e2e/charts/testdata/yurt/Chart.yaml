apiVersion: v2
name: yurt-manager
description: Has the names that the yurt-manager example relies on, and nothing of OpenYurt's chart.
version: 1.0.0
