package plan

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"

	"k8s.io/utils/lru"

	"github.com/berth-addon/berth/pkg/render"
)

const (
	// cacheBytes bounds the cached renders.
	cacheBytes = 64 << 20
	// overhead is about what a render, and each of its items, takes besides the manifests.
	overhead = 512
)

type digest = [sha256.Size]byte

// renderCache remembers renders by a digest of their input, and drops the least recently used.
// Renders share their equal manifests, so a thousand configs do not mean a thousand copies of a CRD.
type renderCache struct {
	renderer Renderer
	// rendering stops workers that need the same render from all making it. It holds, by key, a channel
	// that closes when the render ends. With a lock that keys share, a slow chart would hold up others.
	rendering sync.Map

	mu        sync.Mutex
	renders   *lru.Cache
	manifests map[digest]*sharedManifest
	size      int
}

type sharedManifest struct {
	raw   []byte
	users int
}

// get shares a render between clusters, unless the chart reads the cluster's name.
func (c *renderCache) get(input render.Input) *rendered {
	anyCluster := input
	anyCluster.ClusterName = ""
	if r := c.getOrMake(anyCluster, renderForAnyCluster); !r.perCluster {
		return r
	}
	return c.getOrMake(input, renderAndEncode)
}

func (c *renderCache) getOrMake(input render.Input, produce func(Renderer, render.Input) *rendered) *rendered {
	key, err := keyOf(input)
	if err != nil {
		return &rendered{err: err}
	}
	if r := c.lookUp(key); r != nil {
		return r
	}
	renderer := c.renderer
	if renderer == nil {
		renderer = inProcess{}
	}
	release, err := c.claim(key, func(theirs <-chan struct{}) error { return renderer.Await(input, theirs) })
	if err != nil {
		return &rendered{err: err}
	}
	defer release()
	if r := c.lookUp(key); r != nil {
		return r
	}
	r := produce(renderer, input)
	if stopped := r.unfinished(); stopped != nil && stopped.RetryAfter > 0 {
		return r
	}
	if r.err == nil && r.known != input.Generated {
		// Under the key that was asked for, the next cluster would get this cluster's private keys.
		input.Generated = r.known
		if key, err = keyOf(input); err != nil {
			return &rendered{err: err}
		}
	}
	c.add(key, r)
	return r
}

// claim waits until nobody else is making this render.
func (c *renderCache) claim(key digest, await func(<-chan struct{}) error) (release func(), err error) {
	mine := make(chan struct{})
	for {
		theirs, taken := c.rendering.LoadOrStore(key, mine)
		if !taken {
			return func() {
				c.rendering.Delete(key)
				close(mine)
			}, nil
		}
		if err := await(theirs.(chan struct{})); err != nil {
			return nil, err
		}
	}
}

func keyOf(input render.Input) (digest, error) {
	text, err := json.Marshal([]any{input, input.Definition, input.Content.Digest, input.Answers == nil})
	if err != nil {
		return digest{}, fmt.Errorf("encode the values: %w", err)
	}
	return sha256.Sum256(text), nil
}

func (c *renderCache) lookUp(key digest) *rendered {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.renders == nil {
		c.renders, c.manifests = lru.NewWithEvictionFunc(0, c.evicted), map[digest]*sharedManifest{}
	}
	found, _ := c.renders.Get(key)
	r, _ := found.(*rendered)
	return r
}

func (c *renderCache) add(key digest, r *rendered) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.renders.Remove(key)
	for i := range r.items {
		item := &r.items[i]
		shared := c.manifests[item.Digest]
		if shared == nil {
			shared = &sharedManifest{raw: item.Raw}
			c.manifests[item.Digest] = shared
			c.size += len(item.Raw)
		}
		shared.users++
		item.Raw = shared.raw
	}
	c.size += r.weight()
	c.renders.Add(key, r)
	for c.size > cacheBytes && c.renders.Len() > 1 {
		c.renders.RemoveOldest()
	}
}

// evicted runs under mu, within add.
func (c *renderCache) evicted(_ lru.Key, value any) {
	r, _ := value.(*rendered)
	c.size -= r.weight()
	for _, item := range r.items {
		shared := c.manifests[item.Digest]
		if shared.users--; shared.users == 0 {
			delete(c.manifests, item.Digest)
			c.size -= len(shared.raw)
		}
	}
}

func (r *rendered) weight() int {
	weight := overhead*(1+len(r.items)) + len(r.Generated) + len(r.known) + len(r.deleteHooks)
	if r.err != nil {
		weight += len(r.err.Error())
	}
	for _, h := range r.hooks {
		weight += overhead + len(h.item.Raw)
	}
	return weight
}
