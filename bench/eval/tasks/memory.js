import { graph, same, says } from '../checks.js';

export default {
  'project-people': {
    ask: 'According to the knowledge graph, who works on Atlas, and in which city is each of them?',
    check: says(['Mina Park', 'Seoul', 'Omar Said', 'Cairo'], ['Lena Vogt', 'Tom Reed']),
  },
  'dependency-chain': {
    ask: 'According to the knowledge graph, which projects does Atlas depend on, directly or not? Name only those.',
    check: says(['Borealis', 'Comet'], ['Dune']),
  },
  'remember-hire': {
    ask: 'Add to the knowledge graph the person Ines Faro, with the observation "Works in Porto" and a `works_on` relation to the project Dune.',
    check: ({ root }) =>
      graph(root).some((line) => line.name === 'Ines Faro' && line.observations.includes('Works in Porto')) &&
      graph(root).some((line) => line.from === 'Ines Faro' && line.relationType === 'works_on' && line.to === 'Dune'),
  },
  'forget-vendors': {
    ask: 'Remove from the knowledge graph every entity of the type `vendor` that has the observation "Contract ended".',
    check: ({ root }) =>
      same(
        graph(root).flatMap((line) => (line.entityType === 'vendor' ? line.name : [])),
        ['Boxly'],
      ),
  },
};
