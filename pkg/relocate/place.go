package relocate

import (
	"fmt"
	"slices"

	"github.com/berth-addon/berth/pkg/manifest"
)

// place decides the namespace of every object.
func (s *inventory) place(kinds manifest.Kinds) {
	for _, m := range s.members {
		s.placeAlone(m, kinds)
	}
	var bindings []*member
	for _, m := range s.members {
		if m.id.Kind == "RoleBinding" && !m.pinned {
			bindings = append(bindings, m)
		}
	}
	for _, binding := range bindings {
		s.keepDeliberateGrant(binding)
	}
	for _, binding := range bindings {
		s.placeWithRole(binding)
	}
}

func (s *inventory) placeAlone(m *member, kinds manifest.Kinds) {
	namespaced, known := kinds.Namespaced(m.id.GroupKind())
	if !known && m.id.Namespace == "" {
		scope := "cluster-scoped; if it is not, give it a namespace"
		if namespaced {
			scope = "namespaced; if it is not, add its CRD to the source"
		}
		m.doubt = fmt.Sprintf("the kind %s is unknown, and taken to be %s", m.id.GroupKind(), scope)
	}
	if !namespaced && (known || m.id.Namespace == "") {
		return
	}
	if s.Pinned != nil {
		if namespace, ok := s.Pinned(m.id); ok {
			m.dest, m.pinned = namespace, true
			return
		}
	}
	m.dest = s.To
	switch {
	case !s.home(m.id.Namespace):
		m.dest = m.id.Namespace
	case !s.inFrom(m):
	case s.hasTwin(m):
		m.dest = s.From
		m.doubt = fmt.Sprintf("left in %s, because the set has another of this name for %s; remove one if they are the same", s.From, s.To)
	case shared(s.From) && s.frontsClusterPods(m):
		m.dest = s.From
	case m.id.Kind == "Role":
		s.placeRole(m)
	}
}

// placeRole leaves a Role beside the cluster's objects that it names, since they do not move.
func (s *inventory) placeRole(role *member) {
	switch cluster, other := s.clusterRules(role); {
	case cluster == 0:
	case other == 0:
		role.dest = s.From
	default:
		role.doubt = fmt.Sprintf("moved, but some of its rules name the cluster's own objects in %s; if it needs them, copy it and its binding there", s.From)
	}
}

func (s *inventory) inFrom(m *member) bool {
	return s.From != "" && m.id.Namespace == s.From
}

// hasTwin reports whether moving m would overwrite another object.
func (s *inventory) hasTwin(m *member) bool {
	return slices.ContainsFunc(s.byName[m.id.Name], func(other *member) bool {
		return other.id.GroupKind() == m.id.GroupKind() && m.id.Name != "" && (other.id.Namespace == s.To || other.id.Namespace == "")
	})
}

// keepDeliberateGrant leaves a RoleBinding and its Role in a shared namespace when its subject is
// already in To: the template knew the install namespace and chose the other.
func (s *inventory) keepDeliberateGrant(binding *member) {
	if !shared(s.From) || !s.inFrom(binding) || bindsBuiltInRole(binding) || !s.knowsTo(binding) {
		return
	}
	binding.dest, s.worksInFrom = s.From, true
	if role := s.roleOf(binding); role != nil && !role.pinned && s.inFrom(role) {
		role.dest = s.From
	}
}

// placeWithRole keeps a RoleBinding beside its Role, without which it grants nothing.
func (s *inventory) placeWithRole(binding *member) {
	if textAt(binding.source.Object, "roleRef", "kind") != "Role" || binding.dest == "" {
		return
	}
	role := s.roleOf(binding)
	switch {
	case role != nil && (role.pinned || s.inFrom(binding) && !s.hasTwin(binding)):
		binding.dest = role.dest
	case role != nil || !s.inFrom(binding):
	case shared(s.From) && bindsBuiltInRole(binding):
		binding.dest = s.From
	case binding.dest == s.To:
		binding.doubt = fmt.Sprintf("moved, but its Role is not in the set; if that Role exists only in %s, pin the binding there", s.From)
	}
}

func (s *inventory) roleOf(binding *member) *member {
	ref := mappingAt(binding.source.Object, "roleRef")
	if textAt(ref, "kind") != "Role" {
		return nil
	}
	return s.find("Role", binding.id.Namespace, textAt(ref, "name"))
}

// knowsTo reports whether the object was rendered with To as its release namespace.
func (s *inventory) knowsTo(m *member) bool {
	found := false
	visit("", searchable(m.source), func(key string, value any) {
		found = found || key == "namespace" && value == s.To
	})
	return found
}
