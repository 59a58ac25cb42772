package look

// Verdict says what may be done about an object that the addon has and no work of it holds. The zero value stops the change.
type Verdict int

// The verdicts.
const (
	Stop Verdict = iota
	// Wait is for an answer that has not come.
	Wait
	// Later is for an object that can be asked about only once other parts of the addon are there.
	Later
	// Write is for an object that is missing or the addon's own, and Adopt for one that is taken over.
	Write
	Adopt
	// Use is for a CRD that stays as it is.
	Use
)

// Writes reports whether a work may hold the object.
func (v Verdict) Writes() bool {
	return v == Write || v == Adopt
}

// Obstacle is why an object stops a change.
type Obstacle int

// The obstacles.
const (
	Foreign Obstacle = iota
	// OtherRelease is a Helm release of another name or namespace than the addon's.
	OtherRelease
	// Refused is a field that adopting the object would change, and that cannot be changed or holds a password.
	Refused
	// VersionMissing is a CRD that must stay as it is, and lacks a version that the addon needs.
	VersionMissing
)

// Claim is what an addon brings to an object that is there.
type Claim struct {
	Addon, Release, Namespace string
	// Adopt is the owner's consent. HelmHook is true for a hook of a Helm release that has been adopted.
	Adopt, HelmHook bool
	// Kept is true for an object that outlives its work.
	Kept bool
}

// Content is how an object compares with its manifest.
type Content struct {
	Equal bool
	// Fixed names a field that differs, and that must not.
	Fixed string
}

// Schema is how a CRD compares with its manifest.
type Schema struct {
	// Serves is true when it has the versions that the addon needs, and Newer when it has a version or a field that the manifest lacks.
	Serves, Newer bool
}

// Concerns reports whether the object's content has a say. That of any other is not read, since it would reach the hub.
func (c Claim) Concerns(o Owner) bool {
	return o.Is(c.Addon) || c.Kept && o.orphanedByWork() || c.mayAdopt(o) && c.fits(o)
}

func (c Claim) mayAdopt(o Owner) bool {
	return o.Deleted == "" && !o.otherAddons() && (c.Adopt || c.HelmHook && o.Hook != "" && o.unclaimed())
}

func (c Claim) fits(o Owner) bool {
	return o.Release == "" || o.Release == c.Release && o.Namespace == c.Namespace
}

// Judge lets an object be written only on positive evidence that it is the addon's, or with consent.
func Judge(c Claim, o Owner, content Content) (Verdict, Obstacle) {
	switch {
	case o.Is(c.Addon), c.Kept && o.orphanedByWork() && content.Equal:
		return Write, Foreign
	case !c.mayAdopt(o):
		return Stop, Foreign
	case !c.fits(o):
		return Stop, OtherRelease
	case content.Fixed != "":
		return Stop, Refused
	}
	return Adopt, Foreign
}

// JudgeCRD never lets a newer CRD be written: the cluster would drop the fields that the older one lacks from every stored resource.
func JudgeCRD(c Claim, o Owner, schema Schema) (Verdict, Obstacle) {
	own := o.Is(c.Addon) || o.orphanedByWork()
	switch {
	case own && (!schema.Newer || o.Deleted != ""):
		return Write, Foreign
	case o.Deleted != "":
		return Stop, Foreign
	case c.Adopt && c.fits(o) && len(o.References) == 0 && o.Other == "" && !schema.Newer:
		return Adopt, Foreign
	case schema.Serves:
		return Use, Foreign
	}
	return Stop, VersionMissing
}
