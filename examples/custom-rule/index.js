import {printLog} from '../hello/utils';
import strings from './strings.json';

printLog(strings.fr.greeting);
