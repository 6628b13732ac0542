package git

import (
	"context"
	"encoding/hex"
	"path"
)

// writeTrees stores, for each list, a tree that holds just its versions. The labels are stored as blobs,
// for a version that is no file's. The caller holds the lock.
func (s store) writeTrees(ctx context.Context, format objectFormat, labels []string, lists ...[]version) (trees []string, err error) {
	err = s.receive(ctx, format, func(p *pack) error {
		for _, label := range labels {
			if err := p.add(kindBlob, format.idOf(kindBlob, []byte(label)), []byte(label)); err != nil {
				return err
			}
		}
		for _, versions := range lists {
			top := folderOf(versions)
			for f := range top.all() {
				f.buildTree(format)
				if err := p.add(kindTree, f.id, f.tree); err != nil {
					return err
				}
			}
			trees = append(trees, top.id.hex())
		}
		return nil
	})
	return trees, err
}

// folderOf arranges versions in folders, and returns the top one.
func folderOf(versions []version) *folder {
	folders := map[string]*folder{".": {name: "."}}
	var place func(name string, e entry)
	place = func(name string, e entry) {
		above := path.Dir(name)
		if folders[above] == nil {
			folders[above] = &folder{name: above}
			place(above, entry{mode: modeFolder, sub: folders[above]})
		}
		e.name = path.Base(name)
		folders[above].entries = append(folders[above].entries, e)
	}

	for _, v := range versions {
		if !v.absent() {
			id, _ := hex.DecodeString(v.blob) // it is git's
			place(v.name, entry{mode: v.mode, id: objectID(id)})
		}
	}
	return folders["."]
}
