export interface Trip {
  city: string;
  country: string;
  date: string;
  price: number;
}

async function* pages(): AsyncGenerator<Trip[]> {
  yield [{city: 'Kraków', country: 'PL', date: '2025-03-01', price: 120}];
  yield [
    {city: '京都', country: 'JP', date: '2025-08-15', price: 900},
    {city: 'Gdańsk', country: 'PL', date: '2025-12-24', price: 80.5},
  ];
}

export async function fetchTrips() {
  const trips: Trip[] = [];
  for await (const page of pages()) trips.push(...page);
  return trips;
}
