import {API_URL, GREETING, REGION} from '@env';
import {format, total} from '@second/money';
import {Card} from '@second/ui';
import {FlashList} from '@shopify/flash-list';
import {QueryClient, QueryClientProvider, useQuery} from '@tanstack/react-query';
import groupBy from 'lodash/groupBy';
import {observer} from 'mobx-react-lite';
import moment from 'moment';
import 'moment/locale/fr';
import {lazy, Suspense, useEffect} from 'react';
import {useTranslation} from 'react-i18next';
import {AppRegistry, Image, Text} from 'react-native';
import {GestureHandlerRootView} from 'react-native-gesture-handler';
import {session} from '@/shared/session';
import {Slider} from 'trips/Slider';
import {fetchTrips} from './api';

const Chart = lazy(() => import('./Chart'));
const client = new QueryClient();

const Trips = observer(() => {
  const {t} = useTranslation();
  const {data = []} = useQuery({queryKey: ['trips'], queryFn: fetchTrips});
  useEffect(() => session.visit('trips'), []);
  return (
    <Card title={`${GREETING}: ${t('trips', {count: data.length})}`}>
      <Text>{`${API_URL} ${REGION} ${process.env.NODE_ENV} ${process.env.REGION}`}</Text>
      <Text>{session.summary}</Text>
      <Image source={require('@art/plane.png')} />
      {Object.entries(groupBy(data, 'country')).map(([country, trips]) => (
        <Text key={country}>
          {`${country}, ${moment.utc(trips[0].date).locale('fr').format('LL')}, ${format(total(trips.map(trip => trip.price)))}`}
        </Text>
      ))}
      <FlashList data={data} renderItem={({item}) => <Text>{item.city}</Text>} />
      <Slider start={12} />
      <Suspense fallback={null}>
        <Chart values={data.map(trip => trip.price)} />
      </Suspense>
    </Card>
  );
});

AppRegistry.registerComponent('Trips', () => () => (
  <GestureHandlerRootView>
    <QueryClientProvider client={client}>
      <Trips />
    </QueryClientProvider>
  </GestureHandlerRootView>
));
