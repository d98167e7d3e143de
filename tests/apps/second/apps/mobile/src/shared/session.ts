import {action, computed, makeObservable, observable} from 'mobx';

export enum Tier {
  Guest,
  Member,
  Gold = 10,
}

function describe(text: string) {
  return <T extends object>(target: T) => Object.assign(target, {description: text});
}

@describe('one for the whole app')
export class Session {
  @observable visits: string[] = [];
  @observable tier = Tier.Guest;

  constructor(public readonly user: string) {
    makeObservable(this);
  }

  @computed get summary() {
    return `${this.user} (${Tier[this.tier]}) saw ${this.visits.join(' and ') || 'nothing'}`;
  }

  @action.bound visit(screen: string) {
    console.log('remove-console drops this line', screen);
    this.visits.push(screen);
    this.tier = this.visits.length > 1 ? Tier.Gold : Tier.Member;
  }
}

export const session = new Session('Zoë');
