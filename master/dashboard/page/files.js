
// The pages of the store's folders and files.

function filesView(query) {
  const names = (query.get('path') ?? '').split('/').filter(Boolean);
  const pathOf = parts => `/${parts.join('/')}`;
  const element = h('.page');
  document.title = `${pathOf(names)} · mrw`;
  async function refresh() {
    const file = await ask('file', { path: pathOf(names), after: query.get('after') ?? '' });
    const crumbs = names.map((name, i) => [i > 0 && '/', h('a', { href: link('files', { path: pathOf(names.slice(0, i + 1)) }) }, name)]);
    patch(element, h('header.title', h('h1', h('a', { href: '#files' }, 'mrw:///'), crumbs)), file.folder ? folderCard(file, name => pathOf([...names, name])) : fileCards(file));
    return true;
  }
  return { element, refresh };
}

function folderCard({ entries, more }, pathOf) {
  if (!entries) return h('section.card', empty('This folder is empty.'));
  return h('section.card',
    table(['Name', '#Size', '#Replicas', '#Modified'], entries.map(({ name, folder, size, replicas, modified }) => [
      h('a', { href: link('files', { path: pathOf(name) }) }, folder ? `${name}/` : name), ...folder ? ['', '', ''] : [bytes(size), replicas, moment(modified)]])),
    more && h('p', h('a', { href: link('files', { path: pathOf(''), after: entries.at(-1).name }) }, 'Next page')));
}

function fileCards(file) {
  const [blocks, total] = [file.blocks ?? [], Math.ceil(file.size / file.block_size)];
  const row = (replicas, index) => {
    const intact = (replicas ?? []).filter(replica => !replica.corrupt).length;
    return [`${index}`, bytes(Math.min(file.block_size, file.size - index * file.block_size)),
      badge(!intact ? 'missing' : intact < file.replicas ? 'under-replicated' : 'healthy'),
      (replicas ?? []).map(replica => `${replica.worker} (${replica.rack}${replica.corrupt ? ', corrupt' : ''})`).sort().join(', ')];
  };
  return [
    h('.figures', figure(bytes(file.size), 'size'), figure(count(total), `block${total === 1 ? '' : 's'} of ${memory(file.block_size)}`),
      figure(file.replicas, 'replicas wanted'), figure(moment(file.modified), 'modified')),
    card('Head', file.head ? h('pre.log', file.head) : empty(file.head_lost ?? 'The file is empty.')),
    total > 0 && card('Blocks', table(['#Block', '#Size', 'State', 'Workers'], blocks.map(row)), blocks.length < total && empty('mrw fs fsck shows the rest.')),
  ];
}
