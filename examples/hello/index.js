import {printLog} from './utils';

printLog('hello world');
